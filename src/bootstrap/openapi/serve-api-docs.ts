import type { INestApplication } from '@nestjs/common';
import { SwaggerModule } from '@nestjs/swagger';
import type { FastifyInstance } from 'fastify';
import { buildDocument } from './document.js';

/** Swagger UI's page has no viewport, so a phone would render it at desktop width. */
const ADD_VIEWPORT = `document.head.insertAdjacentHTML(
  'beforeend', '<meta name="viewport" content="width=device-width, initial-scale=1">')`;

/** Serves `/openapi.json` and `/docs`. The document is built on the first request. */
export function serveApiDocs(app: INestApplication): void {
  // All responses share one buffer. Swagger's own route serializes the document for each request.
  let json: Buffer | undefined;
  const fastify = app.getHttpAdapter().getInstance() as FastifyInstance;
  fastify.get('/openapi.json', (_request, reply) => {
    json ??= Buffer.from(JSON.stringify(buildDocument(app)));
    return reply.type('application/json; charset=utf-8').send(json);
  });
  SwaggerModule.setup('docs', app, () => buildDocument(app), {
    raw: false,
    customSiteTitle: 'Anteroom API',
    customJsStr: ADD_VIEWPORT,
    customCss: '.swagger-ui .topbar { display: none }',
    // Swagger UI's default validator is an external service.
    swaggerOptions: { validatorUrl: null, defaultModelsExpandDepth: 0 },
  });
}
