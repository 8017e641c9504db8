import { readFile } from 'node:fs/promises';
import { fastifyStatic } from '@fastify/static';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { Config } from '../../infrastructure/config/config.js';

/** Vite's output directory for `libs/console`. The path is the same from `src` and from `dist`. */
const WEB_BUILD_URL = new URL('../../../dist/web/', import.meta.url);

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

export type PageName = 'gate' | 'console' | 'join' | 'board' | 'status';

interface RenderOptions {
  /** The URL path that the page loads its assets from. */
  assetsPath?: string;
  /** Embedded as JSON, in the element `#page-data`. */
  data?: object;
}

interface RenderedPage {
  html: string;
  headers: Record<string, string>;
}

/** Serves the pages and their assets. */
@Injectable()
export class StaticPagesService implements OnModuleInit {
  constructor(
    private readonly config: Config,
    private readonly host: HttpAdapterHost,
  ) {}

  onModuleInit(): void {
    // A guarded site's proxy passes only /gate/.
    for (const prefix of ['/assets/', '/gate/assets/']) {
      this.host.httpAdapter.getInstance<FastifyInstance>().register(fastifyStatic, {
        root: new URL('assets/', WEB_BUILD_URL),
        prefix,
        decorateReply: false,
        index: false,
        preCompressed: true,
        immutable: true,
        maxAge: '1y',
      });
    }
  }

  /** The path prefix of `PUBLIC_URL`, added by a reverse proxy: empty, or such as `/waiting-room`. */
  get pathPrefix(): string {
    return new URL(this.config.publicUrl).pathname.replace(/\/$/, '');
  }

  async render(
    name: PageName,
    { assetsPath = `${this.pathPrefix}/assets/`, data }: RenderOptions = {},
  ): Promise<RenderedPage> {
    const html = await readFile(new URL(`${name}.html`, WEB_BUILD_URL), 'utf8');
    // Signage software shows the board in a frame, and the board has nothing to click.
    const frameAncestors = name === 'board' ? '' : "; frame-ancestors 'none'";
    // The gate's `logo_url` may be on any host.
    const imageSources = `; img-src ${name === 'gate' ? 'http: https:' : "'self'"}`;
    return {
      html: html
        .replaceAll('"./assets/', () => `"${assetsPath}`)
        .replace('</head>', (tag) => (data ? toDataElement(data) : '') + tag),
      headers: {
        'content-type': 'text/html; charset=utf-8',
        'content-security-policy': CONTENT_SECURITY_POLICY + imageSources + frameAncestors,
        'cache-control': 'no-store',
        'referrer-policy': 'no-referrer',
        'x-content-type-options': 'nosniff',
        'x-robots-tag': 'noindex',
      },
    };
  }
}

/** Escapes `<`, so that no string in `data` can close the element. */
function toDataElement(data: object): string {
  const json = JSON.stringify(data).replaceAll('<', '\\u003c');
  return `<script type="application/json" id="page-data">${json}</script>`;
}
