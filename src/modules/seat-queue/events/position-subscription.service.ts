import { Injectable } from '@nestjs/common';
import { OnEvent } from '@nestjs/event-emitter';
import { FleetRepository } from '../../fleet-config/fleet.repository.js';
import { EndpointDestinationsService } from '../../webhooks/endpoints/endpoint-destinations.service.js';
import { STREAM_SUBSCRIBERS_CHANGED } from '../../webhooks/stream/subscriber.registry.js';
import { WebhookStreamService } from '../../webhooks/stream/webhook-stream.service.js';
import { WorkspacesService } from '../../workspaces/workspaces.service.js';
import { FleetScriptsService } from '../store/fleet-scripts.service.js';
import { setPositionSubscription } from '../store/seat-scripts.js';
import { OnPendingTask } from '../../../infrastructure/pending-tasks/pending-task.js';
import { EndpointsChangedTask } from '../../webhooks/endpoints/endpoints-changed.task.js';

/**
 * Determines which workspaces subscribe to `queue.position` for all of their tickets. Tracking a
 * position has a cost on every queue change, so the scripts track only subscribed tickets.
 */
@Injectable()
export class PositionSubscriptionService {
  constructor(
    private readonly workspaces: WorkspacesService,
    private readonly fleetRepository: FleetRepository,
    private readonly fleetScripts: FleetScriptsService,
    private readonly endpointDestinations: EndpointDestinationsService,
    private readonly stream: WebhookStreamService,
  ) {}

  /** Called on every join. Both lookups are cached. */
  async hasSubscribers(workspaceId: string): Promise<boolean> {
    const destinations = await this.endpointDestinations.list(workspaceId);
    return (
      destinations.some((destination) => destination.isSubscribed('queue.position')) ||
      this.stream.hasSubscribers(workspaceId)
    );
  }

  @OnPendingTask(EndpointsChangedTask)
  handleEndpointsChanged({ workspaceId }: EndpointsChangedTask): Promise<void> {
    return this.syncSubscription(workspaceId);
  }

  /** Applies the current result of `hasSubscribers` to the tickets that are already queued. */
  @OnEvent(STREAM_SUBSCRIBERS_CHANGED, { suppressErrors: false })
  async syncSubscription(workspace: string): Promise<void> {
    const fleetId = (await this.workspaces.get(workspace))?.fleetId;
    const fleet = fleetId && (await this.fleetRepository.findCached(fleetId));
    if (!fleet) return;
    const input = { workspace, hasPositionSubscribers: await this.hasSubscribers(workspace) };
    await this.fleetScripts.completePendingTasks(
      fleet.id,
      await this.fleetScripts.run(setPositionSubscription, fleet, input),
    );
  }
}
