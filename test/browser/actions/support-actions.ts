import { expectSuccess } from '../../support/api.js';
import { createFleet } from '../../support/fleet.js';
import { copyToSql } from '../../support/usage.js';
import type { ActionContext, ActionTable } from './action-table.js';
import { countAuditEntries, createName, getConsoleLocation } from './fixtures.js';

type Role = 'operator' | 'tenant';

const GONE_TEXT = 'That was not done, because this no longer exists.';

/** The Support page of a subject that has one session and one ticket. */
async function createSupportPage({ admin }: ActionContext, role: Role) {
  const fleet = await createFleet(admin, { workspace: { max_priority: 3 } });
  const subject = createName();
  const session = await fleet.mint({ subject });
  const ticket = await fleet.join({ subject });
  const api = role === 'operator' ? admin : fleet.secret;
  const page = getConsoleLocation(api, `support?subject=${subject}`);
  const seatTicket = () => fleet.endSession(session).then(() => fleet.poll(ticket));
  return { fleet, subject, session, ticket, page, seatTicket };
}

async function describePromotion(context: ActionContext, role: Role) {
  const { ticket, page, seatTicket } = await createSupportPage(context, role);
  return {
    ...page,
    open: 'Promote',
    fields: { 'New priority': '2' },
    submit: 'Promote',
    successText: 'The ticket is at position 1.',
    changeConcurrently: seatTicket,
    conflictText: GONE_TEXT,
    countEffects: () => countAuditEntries(context.admin, ticket, 'ticket.updated'),
  };
}

async function describeRemoval(context: ActionContext, role: Role) {
  const { ticket, page, seatTicket } = await createSupportPage(context, role);
  return {
    ...page,
    open: 'Remove',
    submit: 'Remove',
    successText: 'The ticket is out of the line.',
    changeConcurrently: seatTicket,
    conflictText: GONE_TEXT,
    countEffects: () => countAuditEntries(context.admin, ticket, 'ticket.removed'),
  };
}

async function describeSessionEnd(context: ActionContext, role: Role) {
  const { fleet, session, page } = await createSupportPage(context, role);
  return {
    ...page,
    open: 'End',
    submit: 'End',
    successText: 'The session has ended.',
    changeConcurrently: () =>
      expectSuccess(fleet.secret.post(`/api/v1/sessions/${session.session_id}/heartbeat`)),
    countEffects: async () => !(await fleet.isLive(session)),
  };
}

async function describeErasure(context: ActionContext, role: Role) {
  const { fleet, subject, ticket, page } = await createSupportPage(context, role);
  const addHistoryRow = async () => fleet.cancel(await fleet.join({ subject }));
  await fleet.cancel(ticket);
  await copyToSql(context.testApp);
  return {
    ...page,
    open: 'Erase history',
    submit: 'Erase',
    successText: 'Erased the history.',
    changeConcurrently: addHistoryRow,
    // An erasure with no rows leaves no audit entry, so a repeated one must find a row.
    changeAfterLostReply: addHistoryRow,
    countEffects: () => countAuditEntries(context.admin, fleet.workspace.id, 'history.erased'),
  };
}

export const SUPPORT_ACTIONS: ActionTable = {
  'AdminLookup_updateTicket: an operator’s promotion': (context) =>
    describePromotion(context, 'operator'),
  'Lookup_updateTicket: a tenant’s promotion': (context) => describePromotion(context, 'tenant'),
  'FleetLookup_removeTicket: an operator’s removal': (context) =>
    describeRemoval(context, 'operator'),
  'Lookup_removeTicket: a tenant’s removal': (context) => describeRemoval(context, 'tenant'),
  'FleetLookup_endSession: an operator’s ending of a session': (context) =>
    describeSessionEnd(context, 'operator'),
  'Sessions_end: a tenant’s ending of a session': (context) =>
    describeSessionEnd(context, 'tenant'),
  'AdminHistory_erase: an operator’s erasure': (context) => describeErasure(context, 'operator'),
  'History_erase: a tenant’s erasure': (context) => describeErasure(context, 'tenant'),
};
