import {
  createHmac,
  createSecretKey,
  type KeyObject,
  randomUUID,
  timingSafeEqual,
} from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { parseCookie, stringifySetCookie } from 'cookie';
import { createLruCache } from '../../infrastructure/cache/lru-cache.js';
import { CryptoService } from '../../infrastructure/crypto/crypto.service.js';
import { ClockService } from '../../infrastructure/redis/clock.service.js';

const VISITOR_COOKIE_PREFIX = 'anteroom_visitor_';
const SESSION_COOKIE_PREFIX = 'anteroom_session_';
const VISITOR_ID_PATTERN = /^[\da-f-]{36}$/;
/** `<session id>.<expires_at>.<MAC>` */
const SESSION_COOKIE_PATTERN = /^(\w+)\.(\d+)\.([\w-]{43})$/;
const MAX_VERIFIED_COOKIES = 100_000;
const ATTRIBUTES = { httpOnly: true, sameSite: 'lax' } as const;

interface CookieSession {
  id: string;
  expiresS: number;
}

/**
 * Reads and writes the gate's cookies. The visitor cookie is a random id, from which the browser's
 * ticket is derived. The session cookie is signed, so it can be checked while Redis is down.
 */
@Injectable()
export class GateCookiesService {
  private readonly signingKey: KeyObject;
  /** By workspace id and cookie value. It saves a MAC on every request to the site. */
  private readonly verifiedCookies = createLruCache<CookieSession>({
    maxSize: MAX_VERIFIED_COOKIES,
    sizeCalculation: () => 1,
  });

  constructor(
    private readonly clock: ClockService,
    crypto: CryptoService,
  ) {
    this.signingKey = createSecretKey(crypto.deriveKey('gate cookies'));
  }

  readVisitorId(workspaceId: string, cookieHeader = ''): string | undefined {
    const id = parseCookie(cookieHeader)[VISITOR_COOKIE_PREFIX + workspaceId] ?? '';
    return VISITOR_ID_PATTERN.test(id) ? id : undefined;
  }

  /** Returns undefined for a cookie that is absent, forged, expired or another workspace's. */
  readSessionId(workspaceId: string, cookieHeader = ''): string | undefined {
    const value = parseCookie(cookieHeader)[SESSION_COOKIE_PREFIX + workspaceId] ?? '';
    const session =
      this.verifiedCookies.get(`${workspaceId} ${value}`) ?? this.verifyCookie(workspaceId, value);
    return session && session.expiresS * 1000 > this.clock.nowMs() ? session.id : undefined;
  }

  createVisitorCookie(workspaceId: string, secure: boolean): string {
    const name = VISITOR_COOKIE_PREFIX + workspaceId;
    return stringifySetCookie({ name, value: randomUUID(), path: '/gate/', secure, ...ATTRIBUTES });
  }

  createSessionCookie(
    workspaceId: string,
    { id, expiresS }: CookieSession,
    secure: boolean,
  ): string {
    const payload = `${id}.${expiresS}`;
    const value = `${payload}.${this.computeMac(workspaceId, payload)}`;
    const maxAge = expiresS - Math.floor(this.clock.nowMs() / 1000);
    const name = SESSION_COOKIE_PREFIX + workspaceId;
    return stringifySetCookie({ name, value, maxAge, path: '/', secure, ...ATTRIBUTES });
  }

  createSessionCookieRemoval(workspaceId: string, secure: boolean): string {
    const name = SESSION_COOKIE_PREFIX + workspaceId;
    return stringifySetCookie({ name, value: '', maxAge: 0, path: '/', secure, ...ATTRIBUTES });
  }

  private verifyCookie(workspaceId: string, headerSlice: string): CookieSession | undefined {
    // Copied, because a cached slice would retain the whole Cookie header.
    const value = Buffer.from(headerSlice).toString();
    const [, id, expiresS, mac] = SESSION_COOKIE_PATTERN.exec(value) ?? [];
    if (!id || !mac) return undefined;
    const expectedMac = this.computeMac(workspaceId, `${id}.${expiresS}`);
    if (!timingSafeEqual(Buffer.from(mac), Buffer.from(expectedMac))) return undefined;
    const session = { id, expiresS: Number(expiresS) };
    this.verifiedCookies.set(`${workspaceId} ${value}`, session);
    return session;
  }

  private computeMac(workspaceId: string, payload: string): string {
    return createHmac('sha256', this.signingKey)
      .update(`${workspaceId} ${payload}`)
      .digest('base64url');
  }
}
