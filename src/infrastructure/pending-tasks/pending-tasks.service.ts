import { Injectable } from '@nestjs/common';
import { EventEmitter2 } from '@nestjs/event-emitter';
import { LessThanOrEqual } from 'typeorm';
import { createId } from '../../common/ids.js';
import { DatabaseService } from '../database/database.service.js';
import { PendingTaskEntity } from './pending-task.entity.js';
import { type PendingTaskClass, RUN_AGAIN } from './pending-task.js';
import { PeriodicService } from '../periodic.service.js';

const POLL_INTERVAL_MS = 1000;
/** Other nodes leave a task alone for this long after an attempt starts. */
const RETRY_DELAY_MS = 3000;
const BATCH_SIZE = 100;

/**
 * Completes changes that span SQL and Redis. A task is a row that commits with its change. It runs
 * before the response, and if that fails, every node retries it until it succeeds.
 */
@Injectable()
export class PendingTasksService extends PeriodicService {
  private lastDueMs = 0;

  constructor(
    private readonly database: DatabaseService,
    private readonly eventEmitter: EventEmitter2,
  ) {
    super(POLL_INTERVAL_MS);
  }

  /** Call inside the change's `DatabaseService.write`, with an instance of a `PendingTaskClass`. */
  async add(payload: object): Promise<void> {
    const task = await this.insertTask(payload);
    await this.database.afterCommit(() => this.runTask(task));
  }

  /** For a change that starts in Redis: commits the task, then runs `change`, then the task. */
  async runAfter<T>(change: () => Promise<T>, payload: object): Promise<T> {
    const task = await this.insertTask(payload);
    // If this throws, Redis may still have applied the change, so the task stays for a retry.
    const result = await change();
    await this.runTask(task);
    return result;
  }

  /** Runs a batch of the tasks that are due at `nowMs`, and that no other node claims first. */
  async runDueTasks(nowMs = Date.now()): Promise<void> {
    const tasks = await this.database.read((sql) =>
      sql.find(PendingTaskEntity, {
        where: { dueMs: LessThanOrEqual(nowMs) },
        order: { dueMs: 'ASC' },
        take: BATCH_SIZE,
      }),
    );
    for (const task of tasks) {
      const { id, dueMs } = task;
      const { affected } = await this.database.write((sql) =>
        sql.update(PendingTaskEntity, { id, dueMs }, { dueMs: Date.now() + RETRY_DELAY_MS }),
      );
      if (affected) await this.runTask(task, true);
    }
  }

  private async insertTask(payload: object): Promise<PendingTaskEntity> {
    const { taskType: type } = payload.constructor as unknown as PendingTaskClass;
    // Strictly increasing, so that the tasks of one change are retried in the order of their addition.
    this.lastDueMs = Math.max(this.lastDueMs + 1, Date.now() + RETRY_DELAY_MS);
    const task = { id: createId('task'), type, payload, dueMs: this.lastDueMs };
    await this.database.write((sql) => sql.insert(PendingTaskEntity, task));
    return task;
  }

  /** Never throws: the change is committed, and its response may hold a one-time secret. */
  private async runTask({ id, type, payload }: PendingTaskEntity, isDue = false): Promise<void> {
    try {
      const results = await this.eventEmitter.emitAsync(type, payload);
      if (!isDue && results.includes(RUN_AGAIN)) return;
      await this.database.write((sql) => sql.delete(PendingTaskEntity, id));
    } catch (error) {
      this.logFailure(type, error);
    }
  }

  protected runPeriodicWork(): Promise<void> {
    return this.runDueTasks();
  }
}
