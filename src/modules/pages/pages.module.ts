import { Module } from '@nestjs/common';
import { WalkInModule } from '../walk-in/walk-in.module.js';
import { StaticPagesService } from './static-pages.service.js';
import { PagesController } from './pages.controller.js';

@Module({
  imports: [WalkInModule],
  controllers: [PagesController],
  providers: [StaticPagesService],
  exports: [StaticPagesService],
})
export class PagesModule {}
