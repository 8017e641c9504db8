import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { HttpClientModule } from '../../infrastructure/http-client/http-client.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { IdTokenVerifier } from './id-token.verifier.js';
import { IssuerKeysService } from './issuer-keys.service.js';
import { IssuerEntity } from './issuer.entity.js';
import { IssuersController } from './issuers.controller.js';
import { IssuersService } from './issuers.service.js';

@Module({
  imports: [AccountsModule, HttpClientModule, TypeOrmModule.forFeature([IssuerEntity])],
  controllers: [IssuersController],
  providers: [IdTokenVerifier, IssuerKeysService, IssuersService],
  exports: [IdTokenVerifier],
})
export class IssuersModule {}
