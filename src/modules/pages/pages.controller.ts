import { Controller, Get, Param, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { Public } from '../../common/decorators/access.decorator.js';
import { isId } from '../../common/ids.js';
import { PublicUrlService } from '../walk-in/public-url.service.js';
import type { WalkInQueueEntity } from '../walk-in/queues/walk-in-queue.entity.js';
import { WalkInQueuesService } from '../walk-in/queues/walk-in-queues.service.js';
import { type PageName, StaticPagesService } from './static-pages.service.js';

/** An unknown id or token still gets its page, with status 404; the page displays the error. */
@ApiExcludeController()
@Public()
@Controller()
export class PagesController {
  constructor(
    private readonly pages: StaticPagesService,
    private readonly queues: WalkInQueuesService,
    private readonly publicUrls: PublicUrlService,
  ) {}

  @Get()
  redirectToConsole(@Res() reply: FastifyReply): void {
    reply.redirect(`${this.pages.pathPrefix}/console`, 302);
  }

  @Get('console')
  getConsolePage(@Res() reply: FastifyReply): Promise<void> {
    return this.sendPage(reply, 'console');
  }

  /** The console's script renders the portal at this path, and reads the token from the fragment. */
  @Get('portal')
  getPortalPage(@Res() reply: FastifyReply): Promise<void> {
    return this.sendPage(reply, 'console');
  }

  @Get('q/:id')
  async getJoinPage(@Param('id') id: string, @Res() reply: FastifyReply): Promise<void> {
    return this.sendPage(reply, 'join', (await this.findQueue(id))?.settings.self_join ? 200 : 404);
  }

  @Get('q/:id/board')
  async getBoardPage(@Param('id') id: string, @Res() reply: FastifyReply): Promise<void> {
    return this.sendPage(reply, 'board', (await this.findQueue(id)) ? 200 : 404);
  }

  @Get('t/:token')
  getStatusPage(@Param('token') token: string, @Res() reply: FastifyReply): Promise<void> {
    return this.sendPage(reply, 'status', this.publicUrls.verifyToken(token) ? 200 : 404);
  }

  private async sendPage(reply: FastifyReply, name: PageName, status = 200): Promise<void> {
    const { headers, html } = await this.pages.render(name);
    await reply.status(status).headers(headers).send(html);
  }

  private async findQueue(id: string): Promise<WalkInQueueEntity | null> {
    return isId(id) ? this.queues.findById(id) : null;
  }
}
