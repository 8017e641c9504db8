import { type Api, expectSuccess, type Json } from './api.js';

/** Every operation of the OpenAPI document, so that a table-driven test covers new routes too. */
export async function listOperations(api: Api) {
  const document = await expectSuccess(api.get('/openapi.json'));
  return Object.entries<Json>(document.paths).flatMap(([path, pathItem]) =>
    Object.entries<Json>(pathItem).map(([method, operation]) => ({
      id: operation.operationId as string,
      method: method.toUpperCase(),
      path,
      scopes: operation.security.flatMap(({ bearer }: Json) => bearer) as string[],
      isPublic: operation.security.length === 0,
      parameterNames: (operation.parameters ?? []).map(({ name }: Json) => name) as string[],
      queryNames: (operation.parameters ?? [])
        .filter((parameter: Json) => parameter.in === 'query')
        .map(({ name }: Json) => name) as string[],
      example: operation.requestBody?.content['application/json'].example as object | undefined,
      statuses: Object.keys(operation.responses),
    })),
  );
}

export type Operation = Awaited<ReturnType<typeof listOperations>>[number];
