// The scripts of the lookup routes, with their input and result types.
import { createCommandLoader, type LuaList } from '../../../infrastructure/redis/script.js';
import type { QueuePosition, SeatUser, Session, TicketRef } from './seat-scripts.js';

export interface LookupFilter {
  fleet?: string;
  workspace?: string;
  subject?: string;
}

export interface OrderedTicket {
  key: string;
  /** Priority, then arrival. Lower is served first. */
  order: number;
}

export interface TicketSearch extends LookupFilter {
  fleet: string;
  workspaces?: string[];
  afterMember?: string;
  afterOrder?: number;
  beforeOrder?: number;
  limit: number;
}

export interface TicketDescription {
  key: string;
  workspace: string;
  persona?: string;
  user?: SeatUser;
  priority: number;
  joinedMs: number;
  queuePosition: QueuePosition;
}

export interface IndexedSession {
  sortKey: string;
  session: Session;
}

const loadCommand = createCommandLoader(import.meta.url);

export const findTickets = loadCommand<
  TicketSearch,
  { tickets: LuaList<OrderedTicket>; nextMember?: string }
>('find-tickets');
export const describeTickets = loadCommand<
  { fleet: string; tickets: string[] },
  { nowMs: number; tickets: LuaList<TicketDescription> }
>('describe-tickets');
export const setTicketPriority = loadCommand<TicketRef & { priority: number }, boolean>(
  'set-ticket-priority',
);
export const removeTicket = loadCommand<TicketRef, string | false>('remove-ticket');
export const listSessions = loadCommand<
  LookupFilter & { after: string; limit: number },
  { sessions: LuaList<IndexedSession>; next?: string }
>('list-sessions');
