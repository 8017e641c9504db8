import { Module } from '@nestjs/common';
import { HttpClientService } from './http-client.service.js';
import { DnsResolverService } from './dns-resolver.service.js';

@Module({ providers: [HttpClientService, DnsResolverService], exports: [HttpClientService] })
export class HttpClientModule {}
