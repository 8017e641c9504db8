export default {
  roots: ['src', 'test'],
  testMatch: ['**/*.spec.ts'],
  // Tests spend much of their time waiting, so every core gets a worker.
  maxWorkers: '100%',
  // A worker retains each test file's modules. With gigabytes of them, its garbage collection pauses
  // outlast the server's Redis timeouts.
  workerIdleMemoryLimit: '700MB',
  testTimeout: 30_000,
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          target: 'esnext',
          parser: { syntax: 'typescript', decorators: true },
          transform: {
            legacyDecorator: true,
            decoratorMetadata: true,
            useDefineForClassFields: true,
          },
        },
      },
    ],
  },
};
