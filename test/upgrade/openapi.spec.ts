// Generated clients take their method and type names from operation ids and schema names.
import { rmSync } from 'node:fs';
import { beforeAll, expect, test } from '@jest/globals';
import type { Json } from '../support/api.js';
import { createTestEnvironment } from '../support/environment.js';
import { startProcess } from '../support/process.js';
import { buildRelease, RELEASED_COMMIT } from '../support/released-build.js';
import { describeWithRelease } from './describe-with-release.js';

/** Starts the build at `mainPath` (by default the current one), and lists the names in its document. */
async function readOpenApiNames(mainPath?: string) {
  await using cleanup = new AsyncDisposableStack();
  const env = await createTestEnvironment();
  cleanup.defer(() => rmSync(env.DATA_DIR!, { recursive: true }));
  const server = await startProcess(env, { mainPath });
  cleanup.defer(async () => void (await server.stop()));

  const document: Json = await (await fetch(`${server.url}/openapi.json`)).json();
  return {
    operations: Object.entries<Json>({ ...document.paths, ...document.webhooks }).flatMap(
      ([path, pathItem]) =>
        Object.entries<Json>(pathItem).map(
          ([method, { operationId }]) => `${method} ${path} ${operationId}`,
        ),
    ),
    schemas: Object.keys(document.components.schemas),
  };
}

describeWithRelease(`the OpenAPI document of ${RELEASED_COMMIT}`, () => {
  let released: Awaited<ReturnType<typeof readOpenApiNames>>;
  let current: typeof released;

  beforeAll(async () => {
    [released, current] = await Promise.all([
      readOpenApiNames(await buildRelease()),
      readOpenApiNames(),
    ]);
  }, 90_000);

  test.each([
    ['every operation keeps its method, path and operationId', 'operations'],
    ['every schema keeps its name', 'schemas'],
  ] as const)('%s', (_name, kind) => {
    expect(released[kind]).not.toHaveLength(0);
    expect(released[kind].filter((name) => !current[kind].includes(name))).toEqual([]);
  });
});
