import { Controller, Get, HttpCode, Post, Req, Res } from '@nestjs/common';
import {
  ApiFoundResponse,
  ApiHeader,
  ApiNoContentResponse,
  ApiOkResponse,
  ApiOperation,
  ApiParam,
  ApiQuery,
  ApiTags,
} from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Public } from '../../common/decorators/access.decorator.js';
import { ApiErrors } from '../../common/decorators/api-errors.decorator.js';
import { DirectHandler } from '../../common/decorators/route-config.decorator.js';
import { createValidationError } from '../../common/errors/api-error.js';
import { StaticPagesService } from '../pages/static-pages.service.js';
import { GateStatusDto, type WaitingPageData } from './dto/gate.dto.js';
import { GateCookiesService } from './gate-cookies.service.js';
import { GateService } from './gate.service.js';
import { buildWaitingPageUrl, toSameOriginPath } from './return-to.js';
import { SessionVerifierService } from './session-verifier.service.js';

const UNAUTHORIZED_BODY = {
  error: {
    code: 'unauthorized',
    message: 'No cookie names a live session of this workspace. Location is the waiting page.',
  },
};

type GateRequest = FastifyRequest<{
  Params: { workspace_id: string };
  Querystring: { redirect?: unknown; return_to?: unknown };
}>;

/** Unpacks each request itself, because parameter pipes would run on every request to the site. */
@ApiTags('Gate')
@Public()
@ApiParam({ name: 'workspace_id', type: String })
@Controller('gate/:workspace_id')
export class GateController {
  constructor(
    private readonly gate: GateService,
    private readonly cookies: GateCookiesService,
    private readonly sessionVerifier: SessionVerifierService,
    private readonly pages: StaticPagesService,
  ) {}

  @Get('verify')
  @DirectHandler()
  @ApiOperation({
    operationId: 'Gate_verify',
    summary: "Check a visitor's cookie, for the site's proxy",
    description: 'A 401 or 302 has a relative `Location`: the waiting page.',
  })
  @ApiHeader({ name: 'X-Forwarded-Uri', required: false, description: 'The path to return to.' })
  @ApiQuery({
    name: 'redirect',
    required: false,
    schema: { type: 'boolean' },
    description: 'Answer 302 instead of 401.',
  })
  @ApiErrors('unauthorized')
  @ApiNoContentResponse({ description: 'The session is live, and its idle timeout has restarted.' })
  @ApiFoundResponse({ description: 'Only with `redirect`.' })
  async verify(@Req() request: GateRequest, @Res() reply: FastifyReply): Promise<void> {
    const { id, gate } = await this.gate.getWorkspaceOrThrow(request.params.workspace_id);
    const session = this.cookies.readSessionId(id, request.headers.cookie);
    const isLive =
      session !== undefined &&
      (await this.sessionVerifier.verifySession({ session, idleS: gate.session_idle_s }));
    if (isLive) {
      reply.hijack().raw.writeHead(204, { 'cache-control': 'no-store' }).end();
      return;
    }

    reply.header('cache-control', 'no-store');
    reply.header('location', buildWaitingPageUrl(id, request.headers['x-forwarded-uri']));
    if (request.query.redirect === 'true') reply.status(302).send();
    else reply.status(401).send(UNAUTHORIZED_BODY);
  }

  @Get()
  @ApiOperation({ operationId: 'Gate_readPage', summary: 'Load the waiting page' })
  @ApiQuery({
    name: 'return_to',
    required: false,
    schema: { type: 'string' },
    description: 'A path on the same origin. Any other value is replaced with `/`.',
  })
  @ApiQuery({
    name: 'preview',
    required: false,
    schema: { type: 'string', enum: ['waiting', 'countdown', 'paused', 'outage'] },
    description: 'Show this state with sample values, and take no ticket.',
  })
  @ApiOkResponse({ content: { 'text/html': { schema: { type: 'string' } } } })
  async getWaitingPage(@Req() request: GateRequest, @Res() reply: FastifyReply): Promise<void> {
    const { id, gate } = await this.gate.getWorkspaceOrThrow(request.params.workspace_id);
    const { session_idle_s: _sessionIdleS, ...branding } = gate;
    const data: WaitingPageData = {
      ...branding,
      workspace_id: id,
      return_to: toSameOriginPath(request.query.return_to),
    };
    const { headers, html } = await this.pages.render('gate', {
      // Relative, so that it works on the guarded site and under a path prefix of `PUBLIC_URL`.
      assetsPath: /^[^?]*\/(\?|$)/.test(request.url) ? '../assets/' : './assets/',
      data,
    });
    if (!this.cookies.readVisitorId(id, request.headers.cookie)) {
      reply.header('set-cookie', this.cookies.createVisitorCookie(id, isHttps(request)));
    }
    reply.headers(headers).send(html);
  }

  @Post('ticket')
  @HttpCode(200)
  @ApiOperation({
    operationId: 'Gate_poll',
    summary: 'Join, poll and claim, for the waiting page',
    description: "Needs the waiting page's visitor cookie. On admission, sets the session cookie.",
  })
  @ApiErrors('no_fleet', 'ticket_cancelled', 'rate_limit', 'quota_exceeded', 'queue_full')
  @ApiOkResponse({ type: GateStatusDto })
  async pollTicket(@Req() request: GateRequest, @Res() reply: FastifyReply): Promise<void> {
    const workspace = await this.gate.getWorkspaceOrThrow(request.params.workspace_id);
    const { id } = workspace;
    const { cookie } = request.headers;
    const visitorId = this.cookies.readVisitorId(id, cookie);
    if (!visitorId) {
      throw createValidationError('Cookie', 'must have the visitor cookie of the waiting page');
    }
    const { status, session } = await this.gate.admitVisitor(
      workspace,
      visitorId,
      () => request.ip,
    );
    if (session) {
      reply.header('set-cookie', this.cookies.createSessionCookie(id, session, isHttps(request)));
    } else if (this.cookies.readSessionId(id, cookie)) {
      // Its session has ended, but its signature would pass while Redis is down.
      reply.header('set-cookie', this.cookies.createSessionCookieRemoval(id, isHttps(request)));
    }
    reply.header('cache-control', 'no-store').send(status);
  }
}

/** Does not depend on `TRUST_PROXY`: a false claim only restricts the sender's own cookie. */
function isHttps({ headers }: FastifyRequest): boolean {
  return [headers['x-forwarded-proto'], headers.origin].some((value) =>
    /^https/i.test(String(value)),
  );
}
