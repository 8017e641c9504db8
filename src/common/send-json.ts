import type { OutgoingHttpHeaders } from 'node:http';
import type { FastifyReply } from 'fastify';

/** Like `reply.send`, but skips Fastify's hooks and serializer lookup. For polls only. */
export function sendJson(
  reply: FastifyReply,
  status: number,
  headers: OutgoingHttpHeaders,
  body: object,
): void {
  const json = JSON.stringify(body);
  headers['content-type'] = 'application/json; charset=utf-8';
  headers['content-length'] = Buffer.byteLength(json);
  reply.hijack().raw.writeHead(status, headers).end(json);
}
