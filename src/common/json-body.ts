import type { FastifyInstance } from 'fastify';
import { ApiError, createValidationError } from './errors/api-error.js';

export const MAX_BODY_BYTES = 64 * 1024;
const MAX_DEPTH = 32;

export type JsonObject = Record<string, unknown>;

declare module 'fastify' {
  interface FastifyRequest {
    /** The raw body, for a route that must preserve numbers beyond double precision. */
    bodyText: string;
    /** Why a DELETE's body is invalid. `StrictInputGuard` reports it. */
    bodyError: ApiError | undefined;
  }
}

const utf8Decoder = new TextDecoder('utf-8', { fatal: true });

/** Parses every body as a JSON object, ignoring `Content-Type`: `curl -d` sends a form type. */
export function registerJsonBodyParser(fastify: FastifyInstance): void {
  fastify.decorateRequest('bodyText', '{}');
  fastify.decorateRequest('bodyError');
  fastify.addHook('onRequest', (request, _reply, done) => {
    if (request.method !== 'GET') request.raw.headers['content-type'] = 'application/json';
    done();
  });
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser(
    'application/json',
    { parseAs: 'buffer' },
    (request, bytes, done) => {
      const body = parseJsonObject(bytes as Buffer);
      if (body instanceof ApiError) {
        if (request.method !== 'DELETE') return done(body);
        // An invalid body must not fail a cancel sent on page unload.
        request.bodyError = body;
        return done(null, {});
      }
      request.bodyText = body.text;
      done(null, body.value);
    },
  );
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function parseJsonObject(bytes: Buffer): { text: string; value: JsonObject } | ApiError {
  try {
    const text = utf8Decoder.decode(bytes).trim() || '{}';
    const value: unknown = JSON.parse(text);
    if (!isJsonObject(value)) return createValidationError('The body', 'must be a JSON object');
    if (exceedsMaxDepth(text))
      return createValidationError('The body', `is nested more than ${MAX_DEPTH} levels deep`);
    return { text, value };
  } catch (error) {
    return new ApiError('invalid_json', `The body is not valid JSON: ${(error as Error).message}`);
  }
}

/** Scans the text, which is parsed again for metadata: a duplicate key hides nesting from the value. */
function exceedsMaxDepth(json: string): boolean {
  let depth = 0;
  let isInString = false;
  for (let index = 0; index < json.length && depth <= MAX_DEPTH; index++) {
    const character = json[index];
    if (character === '\\') index++;
    else if (character === '"') isInString = !isInString;
    else if (isInString) continue;
    else if (character === '[' || character === '{') depth++;
    else if (character === ']' || character === '}') depth--;
  }
  return depth > MAX_DEPTH;
}
