import type { LookupAddress } from 'node:dns';
import { Agent, request, type RequestOptions } from 'node:https';
import type { LookupFunction } from 'node:net';
import { createSecureContext } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { createLruCache } from '../cache/lru-cache.js';
import { Config } from '../config/config.js';
import { isAddressAllowed, validateUrl } from './address-policy.js';
import { readResponse, OutboundError, type HttpResult } from './response-handler.js';
import { DnsResolverService } from './dns-resolver.service.js';

const DEFAULT_MAX_RESPONSE_BYTES = 4096;
const MAX_RESPONSE_HEADER_BYTES = 64 * 1024;
/** Below the 5 s after which many servers close an idle connection. */
const IDLE_CONNECTION_TIMEOUT_MS = 4000;

export interface OutboundRequest {
  method: 'GET' | 'POST';
  url: string;
  headers?: Record<string, string>;
  body?: string;
  maxResponseBytes?: number;
}

type Target = Pick<RequestOptions, 'hostname' | 'port' | 'path'> | { validationMessage: string };

/**
 * Sends every request to a user-supplied URL: HTTPS only, to allowed addresses, without redirects.
 * It uses `node:https`, because undici treats an unsolicited `100 Continue` as a broken connection.
 */
@Injectable()
export class HttpClientService implements OnApplicationShutdown {
  private readonly agent: Agent;
  private readonly targets = createLruCache<Target>({
    max: 1000,
    memoMethod: (url) => this.parseTarget(url),
  });

  constructor(
    private readonly config: Config,
    private readonly resolver: DnsResolverService,
  ) {
    const lookup: LookupFunction = (hostname, _options, done) => {
      this.resolveAllowedAddresses(hostname).then(
        (addresses) => done(null, addresses),
        (error: Error) => done(error, []),
      );
    };
    const connectOptions = {
      // With `autoSelectFamily`, Node asks `lookup` for every address and tries them in turn.
      lookup,
      autoSelectFamily: true,
      // At the default of 250 ms, connecting to another continent times out.
      autoSelectFamilyAttemptTimeout: 1500,
      secureContext: createSecureContext(),
      rejectUnauthorized: true,
    };
    this.agent = new Agent({
      ...connectOptions,
      keepAlive: true,
      timeout: IDLE_CONNECTION_TIMEOUT_MS,
      maxFreeSockets: 1024,
    });
  }

  onApplicationShutdown(): void {
    this.agent.destroy();
  }

  /** Returns a validation message to append to a field name, or undefined if `url` is allowed. */
  validateUrl(url: unknown): string | undefined {
    return validateUrl(url, this.config.webhooks.allowCidrs);
  }

  /** Never rejects: a failure is a result. */
  async send({
    method,
    url,
    headers,
    body,
    maxResponseBytes,
  }: OutboundRequest): Promise<HttpResult> {
    const target = this.targets.memo(url);
    if ('validationMessage' in target)
      return { failure: 'address_not_allowed', message: `The URL ${target.validationMessage}` };
    const options = {
      ...target,
      method,
      headers,
      agent: this.agent,
      maxHeaderSize: MAX_RESPONSE_HEADER_BYTES,
    };
    return readResponse(request(options).end(body), maxResponseBytes ?? DEFAULT_MAX_RESPONSE_BYTES);
  }

  /** Validates `url` again, since `WEBHOOK_ALLOW_CIDRS` may have changed after it was stored. */
  private parseTarget(url: string): Target {
    const validationMessage = this.validateUrl(url);
    if (validationMessage) return { validationMessage };
    const { hostname, port, path } = urlToHttpOptions(new URL(url));
    return { hostname, port, path };
  }

  private async resolveAllowedAddresses(hostname: string): Promise<LookupAddress[]> {
    const addresses = await this.resolver.resolve(hostname).catch(() => {
      throw new OutboundError('name_not_resolved', `${hostname} could not be resolved`);
    });
    const { allowCidrs } = this.config.webhooks;
    const allowed = addresses.filter(({ address }) => isAddressAllowed(address, allowCidrs));
    if (allowed.length > 0) return allowed;
    throw new OutboundError('address_not_allowed', `${hostname} has no public address`);
  }
}
