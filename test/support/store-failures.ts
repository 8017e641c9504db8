import { AsyncLocalStorage } from 'node:async_hooks';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { StoreUnavailableError } from '../../src/common/errors/store-unavailable-error.js';
import { DatabaseService } from '../../src/infrastructure/database/database.service.js';
import { RedisService } from '../../src/infrastructure/redis/redis.service.js';

export interface FailurePlan {
  /** The index of the first store call that fails. Every later one fails too, as after a crash. */
  failingStep: number;
  /** Whether that call takes effect before it fails, as when its reply is lost. */
  isApplied: boolean;
  stepCount: number;
}

type StoreCall = (...args: never[]) => Promise<unknown>;

/** Pass `prepare` to a server. A request with the headers of `planFailure` then fails as planned. */
export function createFailureInjector() {
  const plans: FailurePlan[] = [];
  const currentPlan = new AsyncLocalStorage<FailurePlan | undefined>();

  function interceptCalls<Name extends string>(service: Record<Name, StoreCall>, name: Name) {
    const original = service[name].bind(service);
    service[name] = async (...args) => {
      const plan = currentPlan.getStore();
      const step = plan ? plan.stepCount++ : -1;
      if (!plan || step < plan.failingStep) return original(...args);
      if (step === plan.failingStep && plan.isApplied)
        await currentPlan.run(undefined, original, ...args);
      throw new StoreUnavailableError('Redis', new Error('Injected failure'));
    };
  }

  return {
    prepare: (app: NestFastifyApplication) => {
      interceptCalls(app.get(RedisService), 'runScript');
      interceptCalls(app.get(RedisService), 'sendCommand');
      interceptCalls(app.get(DatabaseService), 'write');
      const fastify = app.getHttpAdapter().getInstance();
      fastify.addHook('preHandler', ({ headers }, _reply, done) => {
        currentPlan.run(plans[Number(headers['x-failure-plan'])], done);
      });
    },
    planFailure: (failingStep: number, isApplied: boolean) => {
      const plan = { failingStep, isApplied, stepCount: 0 };
      return { plan, headers: { 'x-failure-plan': String(plans.push(plan) - 1) } };
    },
  };
}
