// The seat queue's scripts, with their input and result types. Each is documented in its header.
import type { PatchDto } from '../../../common/dto/patch-type.js';
import type { FleetSettings } from '../../fleet-config/fleet.entity.js';
import type { PodSettings } from '../../fleet-config/pod.entity.js';
import type { WorkspaceLimits } from '../../workspaces/workspace.entity.js';
import {
  createCommandLoader,
  type LuaList,
  withOomRejection,
  type Script,
} from '../../../infrastructure/redis/script.js';

export interface FleetRef {
  fleet: string;
  revision: number;
}

/** Redis lacks the fleet, or has older settings than the caller. Nothing was modified. */
export interface StaleRevision {
  outcome: 'stale_revision';
}

/** Whether the change left fleet tasks to run (see fleet-tasks.lua). */
export interface FleetTaskStatus {
  hasPendingTasks: boolean;
}

export interface WorkspaceStats {
  seated: number;
  reserved: number;
  waiting: number;
  oldest_wait_s: number;
}

/** The parameters for enqueueing the ticket if it does not exist. */
export interface JoinOptions {
  priority: number;
  maxActive: number | undefined;
  /** Undefined if the workspace has never had other limits than the defaults. */
  limits?: WorkspaceLimits;
  /** Skips the outcome `persona_unlisted`. */
  allowsUnlistedPersona?: true;
  hasPositionSubscribers: boolean;
  /** The key was not newly generated, so it may have had a session. */
  rejoin: true | undefined;
}

/** The end user of a ticket or session. It is fixed on joining, except for `isShared`. */
export interface SeatUser {
  subject?: string;
  /** The `iss` of the id_token that named `subject`. Absent if the workspace named it. */
  issuer?: string;
  /** JSON text. */
  metadata?: string;
  /** A second client has obtained the ticket or session through `one_per_subject`. */
  isShared?: true;
}

/** A status read or, with `credential`, an admission request. poll.lua adds the field `ticket`. */
export interface Poll extends FleetRef {
  workspace: string;
  /** Whether the read opens a status stream or refreshes one. */
  stream?: 'open' | 'refresh';
  isSecretKey?: true;
  credential?: string;
  persona?: string;
  /** An encrypted notify target sets it, false removes it, and undefined leaves it unchanged. */
  notify?: string | false;
  /** Sent with a join, and with `onePerSubject`. */
  user?: SeatUser;
  /** The request refers to the live session or ticket of `user`, if there is one. */
  onePerSubject?: true;
  /**
   * A JSON array, which a script decodes once for all of its polls. Up to the position in element
   * `index`, the interval is at most `retry_after_s × 2^index`. Any later position is granted
   * `max_retry_after_s`.
   */
  positionLimits?: string;
  /** Starts a gate session, with this idle timeout instead of the fleet's. */
  sessionIdleS?: number;
  join?: JoinOptions;
}

/** One poll of each ticket. */
export type PollGroup = [poll: Poll, ticketKeys: string[]];

/** What the selection rule knows of a workspace. An array, because it is cheaper to encode. */
export type WorkspaceShareTuple = [
  heldCount: number,
  turn: number,
  maxSeats: number | false,
  guaranteedSeats: number,
  weight: number,
];

export interface QueuePosition {
  /** Among the competing tickets of the same workspace. */
  position: number;
  /** The number of reserved tickets ahead. Omitted if 0. */
  reservedAheadCount?: number;
  /** Omitted if 0. */
  priority?: number;
  /** Omitted unless a pod lists it; an unlisted persona uses the same seats as no persona. */
  persona?: string;
  /** No pod supports the ticket's persona. */
  isUnservable?: true;
  claimDeadline?: number;
  /** The fleet's `opens_at`, until it passes. `position` is then the last that the draw can give. */
  opensAt?: string;
  /** Omitted if no other workspace waits and `max_seats` holds back no ticket. */
  share?: WorkspaceShareTuple;
  /** For a workspace that holds no seat: the number of workspaces that are served before it. */
  workspaceRank?: number;
  /** Changes whenever the fleet's queue or seats change. */
  version: number;
}

export interface Session {
  id: string;
  fleet: string;
  workspace: string;
  host: string;
  persona?: string;
  user?: SeatUser;
  startedMs: number;
  expiresS: number;
}

export interface QueuedResult extends QueuePosition {
  outcome: 'queued';
  joined?: true;
  /** The key of the user's ticket, if it differs from the polled one. */
  ticket?: string;
  /** The longest `retry_after` that the ticket's timeouts allow. Omitted in a short queue. */
  maxIntervalS?: number;
}

export type PollResult =
  | QueuedResult
  | { outcome: 'ready'; joined?: true; session: Session; connectUrl?: string; waitedMs?: number }
  | { outcome: 'unknown'; claimed?: boolean }
  | { outcome: 'persona_mismatch' }
  | { outcome: 'persona_unlisted'; listedPersonas: string[] }
  | { outcome: 'ticket_claimed' }
  | { outcome: 'ticket_cancelled'; claimDeadline: number }
  | {
      outcome: 'quota_exceeded' | 'queue_full';
      count: number;
      limit: number;
      isWorkspaceLimit?: true;
    };

export interface Pod extends PodSettings {
  host: string;
  seated: number;
  reserved: number;
}

/** Every setting of a pod as the caller last read it, or false if the pod did not exist. */
export type ExpectedPodSettings = PatchDto<PodSettings> | false;

export interface WorkspaceUsage {
  tickets: number;
  sessions: number;
}

export interface PodUpdate {
  expected: ExpectedPodSettings;
  host: string;
  changes: PatchDto<PodSettings>;
}

export type PodOutcome =
  | ({ outcome: 'put'; pod: Pod; changed: boolean } & FleetTaskStatus)
  | { outcome: 'seats_required' | 'too_many_personas' | 'unexpected_settings' };

export interface PodSessionBatch {
  activeIds: LuaList<string>;
  nextIds: LuaList<string>;
  nextCursor?: string;
}

export interface FleetStats {
  seats: number;
  seated: number;
  reserved: number;
  waiting: number;
  free: number;
  demand: number;
  oldest_wait_s: number;
  admitted_last_minute?: number;
  by_persona: Record<string, number>;
}

export interface TicketRef {
  fleet: string;
  ticket: string;
}

export interface CancelRequest {
  workspace: string;
  ticket: string;
  isDeferred: boolean;
  isSecretKey: true | undefined;
}

export interface SessionRef {
  session: string;
  /** The id of the workspace or the fleet that makes the request. */
  owner: string;
}

export interface GateHeartbeat {
  session: string;
  idleS: number;
}

/** Whether an end waits for a heartbeat: always, never, or only if the session has several clients. */
export const END_DEFERRALS = ['true', 'false', 'if_shared'] as const;
export type EndDeferral = (typeof END_DEFERRALS)[number];

export type ExtendResult =
  | { outcome: 'extended'; session: Session }
  | { outcome: 'seat_contended'; heldCount?: number; maxSeats?: number };

export type FleetScript<Input, Output> = Script<Input & FleetRef, Output | StaleRevision>;

const loadCommand = createCommandLoader(import.meta.url);

export const loadFleetScript: <Input, Output>(name: string) => FleetScript<Input, Output> =
  loadCommand;

export const poll = loadCommand<
  { polls: PollGroup[]; nonce: string; sessionPrefix: string },
  { nowMs: number; results: (PollResult | StaleRevision)[] }
>('poll');
export const pollAndJoin = withOomRejection(poll);
export const cancel = loadFleetScript<CancelRequest, object>('cancel');
export const findTicketWorkspace = loadCommand<TicketRef, string | false>('find-ticket-workspace');
export type TicketSnapshot = {
  claimDeadline?: number;
  lastNotifiedPosition?: number;
  lastNotifiedMs?: number;
};
export const getTicket = loadCommand<TicketRef, TicketSnapshot | false>('get-ticket');

export const readSession = loadCommand<SessionRef, Session | false>('read-session');
export const extendSession = loadCommand<SessionRef, ExtendResult | false>('extend-session');
export const heartbeatSession = loadCommand<SessionRef, Session | false>('heartbeat-session');
export const heartbeatGateSessions = loadCommand<
  { heartbeats: GateHeartbeat[] },
  { endedIds: LuaList<string> }
>('heartbeat-gate-sessions');
export const endSession = loadCommand<SessionRef & { defer: EndDeferral }, boolean>('end-session');
export const endWorkspaceSessions = loadCommand<
  { fleet: string; workspace: string; cursor: string },
  string
>('end-workspace-sessions');
export const getWorkspaceUsage = loadCommand<
  { fleet: string; workspaces: string[] },
  WorkspaceUsage
>('get-workspace-usage');

export const putPod = loadFleetScript<PodUpdate & { maxPersonas: number }, PodOutcome>('put-pod');
export const reportPodSessions = loadFleetScript<
  { host: string; listedIds: string[]; unlistedIds: string[]; cursor: string | undefined },
  PodSessionBatch
>('report-pod-sessions');
export const removePod = loadFleetScript<
  { host: string; expected: ExpectedPodSettings },
  { wasRemoved: boolean } & FleetTaskStatus
>('remove-pod');
export const listPods = loadFleetScript<
  { from: string; limit: number; isReversed: boolean },
  { pods: LuaList<Pod> }
>('list-pods');

export const getStats = loadFleetScript<object, FleetStats>('get-stats');
export const drain = loadFleetScript<
  { workspace?: string; nonce: string },
  { dropped: number } & FleetTaskStatus
>('drain');
export const setPositionSubscription = loadFleetScript<
  { workspace: string; hasPositionSubscribers: boolean },
  FleetTaskStatus
>('set-position-subscription');
export const syncFleet = loadCommand<
  FleetRef & {
    settings: FleetSettings;
    opensAtMs: number | undefined;
    drawSecret: string;
    pods: { host: string; settings: PodSettings }[];
    podOffset: number;
    podCount: number;
  },
  FleetTaskStatus & { nextPodOffset?: number }
>('sync-fleet');
export const syncWorkspaceLimits = loadFleetScript<
  { workspace: string; limits: WorkspaceLimits | undefined },
  FleetTaskStatus
>('sync-workspace-limits');
export const listWorkspaceStats = loadFleetScript<
  { workspaces: string[] },
  { stats: LuaList<WorkspaceStats> }
>('list-workspace-stats');
export const closeFleet = loadCommand<{ fleet: string }, FleetTaskStatus>('close-fleet');
export const runTaskStep = loadCommand<{ fleet: string }, FleetTaskStatus>('run-task-step');

export const processTimers = loadCommand<
  { kind: string },
  {
    nowMs: number;
    nextMs: number | false;
    positionChanges: LuaList<TicketRef & QueuePosition & { workspace: string }>;
  }
>('process-timers');
export type MigrationStep =
  | { outcome: 'current' | 'migrating' }
  | { outcome: 'newer_format'; version: number; supportedVersion: number }
  | { outcome: 'older_node_active'; lastActiveMs: number };
export const migrateFormat = loadCommand<object, MigrationStep>('migrate-format');
export const migrateTimers = loadCommand<{ timerSet: string }, 0 | false>('migrate-timers');
export const emitPositions = loadCommand<
  { positionChanges: (TicketRef & { etaSeconds: number | null })[] },
  number | false
>('emit-positions');
