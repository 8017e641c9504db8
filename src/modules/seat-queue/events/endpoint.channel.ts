import { Injectable } from '@nestjs/common';
import {
  type DeliveryChannel,
  type Destination,
  DiscoverableChannel,
  type LoggedDelivery,
} from '../../webhooks/delivery/channel.js';
import {
  ENDPOINT_EVENT_POLICIES,
  type EndpointEvent,
  isEndpointEvent,
  serializeEndpointEvent,
} from '../../webhooks/endpoints/endpoint-event.js';
import { ENDPOINT_PREFIX } from '../../webhooks/endpoints/endpoint.entity.js';
import { EndpointDestinationsService } from '../../webhooks/endpoints/endpoint-destinations.service.js';
import { WorkspacesService } from '../../workspaces/workspaces.service.js';
import type { SeatEvent } from './seat-event.js';
import { SEAT_EVENT_POLICIES, SeatEventSerializer } from './seat-event.serializer.js';

/** Delivers the events of a workspace's tickets, sessions and endpoints to its webhook endpoints. */
@Injectable()
@DiscoverableChannel()
export class EndpointChannel implements DeliveryChannel<SeatEvent | EndpointEvent> {
  readonly idPrefix = ENDPOINT_PREFIX;
  readonly eventPolicies = { ...SEAT_EVENT_POLICIES, ...ENDPOINT_EVENT_POLICIES };
  readonly isLogged = true;

  constructor(
    private readonly endpointDestinations: EndpointDestinationsService,
    private readonly workspaces: WorkspacesService,
    private readonly serializer: SeatEventSerializer,
  ) {}

  getRoutingKey({ workspace }: SeatEvent): string {
    return workspace;
  }

  findDestinations({ workspace }: SeatEvent): Promise<Destination[]> {
    return this.endpointDestinations.list(workspace);
  }

  async findDestination(workspaceId: string, destinationId: string): Promise<Destination | null> {
    const destinations = await this.endpointDestinations.list(workspaceId);
    return destinations.find(({ id }) => id === destinationId) ?? null;
  }

  serializeEvent(event: SeatEvent | EndpointEvent): string {
    return isEndpointEvent(event)
      ? serializeEndpointEvent(event)
      : this.serializer.serializeEvent(event);
  }

  async parseEvent(
    { workspaceId, subject }: LoggedDelivery,
    body: string,
  ): Promise<SeatEvent | null> {
    const fleet = (await this.workspaces.get(workspaceId))?.fleetId;
    if (!fleet) return null;
    const { event: type, data, timestamp: atMs } = JSON.parse(body) as Record<string, unknown>;
    return { type, workspace: workspaceId, subject, fleet, data, atMs } as SeatEvent;
  }

  isStale(event: SeatEvent): Promise<boolean> {
    return this.serializer.isStale(event);
  }
}
