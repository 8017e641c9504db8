import type { IndexedHistory, AcknowledgedRun } from './indexed-history.js';

/** Every transition that a client observed has exactly one event. */
export function* checkEventCompleteness(indexedHistory: IndexedHistory) {
  for (const run of indexedHistory.intactRuns) {
    for (const [resourceId, type] of getExpectedEvents(run)) {
      const { length } = indexedHistory.getEvents(resourceId, type);
      if (length > 1 || (length === 0 && !run.mayLackEvents)) {
        yield `${resourceId} of ${run.id} has ${length} ${type} events, expected 1`;
      }
    }
    if (run.mayLackEvents) continue;
    const announcedDeadlines = new Set(
      run.events.map(({ data }) => data.claim_deadline ?? data.confirm_by),
    );
    const observedDeadlines = new Set(
      run.requests.map(({ body }) => body?.claim_deadline ?? body?.confirm_by),
    );
    for (const deadline of observedDeadlines) {
      if (deadline && !announcedDeadlines.has(deadline))
        yield `${run.id} received no event with the deadline ${deadline}`;
    }
  }
}

/**
 * Every event is logged with a final status, every attempt has the same body, and `succeeded`
 * implies that the receiver accepted it.
 */
export function* checkDeliveryLog(indexedHistory: IndexedHistory) {
  const { receivedWebhooks, deliveryLog } = indexedHistory.history;
  const bodiesById = new Map<string, string>();
  for (const { id, text } of receivedWebhooks) {
    if ((bodiesById.get(id) ?? text) !== text)
      yield `${id} was delivered with two different bodies`;
    bodiesById.set(id, text);
  }

  const acceptedIds = new Set(
    receivedWebhooks.filter(({ isAccepted }) => isAccepted).map(({ id }) => id),
  );
  const statusesById = new Map(deliveryLog.map(({ id, status }) => [id, status]));
  for (const { id, type, atMs } of indexedHistory.events) {
    const status = statusesById.get(id);
    if (status === 'pending') yield `${id} (${type}) is still pending`;
    if (status === 'succeeded' && !acceptedIds.has(id)) yield `${id} succeeded, but never arrived`;
    if (!status && !indexedHistory.mayHaveLostEvents(atMs))
      yield `${id} (${type}) is not in the delivery log`;
  }
}

function* getExpectedEvents({ grants, requests, resourceId }: AcknowledgedRun) {
  for (const { body } of grants) {
    yield [body.session_id, 'session.started'];
    yield [body.session_id, 'session.ended'];
  }
  const { action, body } = requests.at(-1)!;
  if (action === 'finalRead' && ['dequeued', 'expired'].includes(body.state))
    yield [resourceId, body.state];
}
