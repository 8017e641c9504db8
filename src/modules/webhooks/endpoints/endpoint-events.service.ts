import { Injectable } from '@nestjs/common';
import { createId } from '../../../common/ids.js';
import { OnPendingTask } from '../../../infrastructure/pending-tasks/pending-task.js';
import { PendingTasksService } from '../../../infrastructure/pending-tasks/pending-tasks.service.js';
import { ClockService } from '../../../infrastructure/redis/clock.service.js';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { loadScript } from '../../../infrastructure/redis/script.js';
import { getShard } from '../../../infrastructure/redis/shards.js';
import { type EndpointEvent, EndpointEventTask } from './endpoint-event.js';
import type { EndpointEntity } from './endpoint.entity.js';

const emitEventScript = loadScript<EndpointEventTask, true>(
  new URL('lua/emit-event.lua', import.meta.url),
);

/** Emits the `endpoint.*` events. */
@Injectable()
export class EndpointEventsService {
  constructor(
    private readonly pendingTasks: PendingTasksService,
    private readonly redis: RedisService,
    private readonly clock: ClockService,
  ) {}

  /** Emits the events that a change of an endpoint's row implies. Call it in that transaction. */
  async emitChanges(before: EndpointEntity, after: EndpointEntity): Promise<void> {
    if (!before.failureAnnouncedMs && after.failureAnnouncedMs)
      await this.addEvent('endpoint.failing', after);
    if (before.failureAnnouncedMs && !after.failureAnnouncedMs)
      await this.addEvent('endpoint.recovered', after);
    if (!before.disabledReason && after.disabledReason)
      await this.addEvent('endpoint.disabled', after);
  }

  @OnPendingTask(EndpointEventTask)
  async appendToOutbox(task: EndpointEventTask): Promise<void> {
    await this.redis.runScript(emitEventScript, getShard(task.event.workspace), task);
  }

  private addEvent(type: EndpointEvent['type'], endpoint: EndpointEntity): Promise<void> {
    const { id: subject, workspaceId: workspace, url, disabledReason } = endpoint;
    const data = { url, reason: disabledReason ?? undefined };
    const event = { type, workspace, subject, data, atMs: this.clock.nowMs() };
    return this.pendingTasks.add(new EndpointEventTask(createId('ev'), event));
  }
}
