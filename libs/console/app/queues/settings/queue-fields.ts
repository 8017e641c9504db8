import type {
  EventType,
  CreateQueueDto,
} from '../../../../../src/modules/walk-in/queues/dto/create-queue.dto.js';
import { LANGUAGE_NAMES } from '../../../shared/i18n/languages.js';
import { type Field, markAdvanced } from '../../forms/fields.js';
import { JoinFieldsEditor, parseJoinFields } from './join-fields-editor.js';
import { OpeningHoursEditor, parseOpeningHours } from './opening-hours-editor.js';

export type QueueFormBody = Partial<CreateQueueDto> & { remove_secret?: boolean };
type QueueField = Field<QueueFormBody>;

const TIME_ZONES = ['UTC', ...Intl.supportedValuesOf('timeZone')];

const EVENT_DESCRIPTIONS: Record<EventType, string> = {
  position_changed: 'Somebody moved forward.',
  confirmation_required: 'Somebody is asked to confirm.',
  expired: 'Somebody lost their place.',
  dequeued: 'Somebody was called.',
  joined: 'Somebody joined.',
};

function createNumberField(
  name: keyof CreateQueueDto,
  label: string,
  placeholder: string,
  hint: string,
): QueueField {
  return { name, label, placeholder, hint, type: 'number' };
}

const BASIC_FIELDS: QueueField[] = [
  { name: 'name', label: 'Name', isRequired: true, hint: 'Shown on the public pages.' },
  {
    name: 'number_prefix',
    label: 'Number prefix',
    hint: 'Up to 3 letters. With D, number 17 is D17.',
  },
  {
    name: 'self_join',
    label: 'People may join by themselves',
    type: 'flag',
    hint: 'By the QR code of the join page, or at a kiosk.',
  },
  {
    name: 'join_fields',
    label: 'The join form',
    type: 'json',
    Editor: JoinFieldsEditor,
    parse: parseJoinFields,
    hint: 'Only staff see the answers.',
  },
];

const LINE_FIELDS: QueueField[] = [
  {
    name: 'opening_hours',
    label: 'The opening schedule',
    type: 'json',
    Editor: OpeningHoursEditor,
    parse: parseOpeningHours,
    hint: 'When people may join, such as 09:00-12:00, 13:00-17:00.',
  },
  {
    name: 'timezone',
    label: 'Time zone',
    type: 'choice',
    options: Object.fromEntries(TIME_ZONES.map((zone) => [zone, zone])),
    hint: 'Of the schedule and the report. Numbers restart at its midnight.',
  },
  { name: 'language', label: 'Language of spoken calls', type: 'choice', options: LANGUAGE_NAMES },
  createNumberField(
    'confirmation_window',
    'Time to confirm (s)',
    'Not asked',
    'For whoever becomes first.',
  ),
  createNumberField(
    'heartbeat_timeout',
    'Heartbeat timeout (s)',
    'Off',
    'Their page must stay open.',
  ),
  createNumberField('entry_ttl', 'Longest stay (s)', '43200', 'Then an entry expires.'),
  createNumberField('max_entries', 'Longest line', '1000', 'At most 10,000.'),
  createNumberField(
    'typical_service_s',
    'Time per person (s)',
    '120',
    'Assumed until it is measured.',
  ),
  createNumberField('joins_per_minute', 'Joins a minute', '300', 'From one network address.'),
];

const EVENT_FIELDS: QueueField[] = [
  {
    name: 'on_events',
    label: 'Events',
    type: 'choices',
    options: EVENT_DESCRIPTIONS,
    isRequired: true,
  },
  createNumberField('retry_for_s', 'Retry events for (s)', '600', 'Later, the news is stale.'),
  createNumberField(
    'position_events_within',
    'Announce places up to',
    'All',
    'Those behind get no event.',
  ),
  { name: 'include_links', label: 'Add the number and status link to events', type: 'flag' },
];

function getSecretFields(hasSecret: boolean, isRemoved: boolean): QueueField[] {
  const secretField: QueueField = {
    name: 'webhook_secret',
    label: 'Webhook secret',
    type: 'secret',
    hint: hasSecret
      ? 'A secret is set. Type one to replace it, or leave this blank to keep it.'
      : 'No secret is set, so events are not signed. It is never shown again.',
  };
  const removeField: QueueField = {
    name: 'remove_secret',
    label: 'Remove the secret',
    type: 'flag',
  };
  return [...(hasSecret && isRemoved ? [] : [secretField]), ...(hasSecret ? [removeField] : [])];
}

/** `values` has the queue's `signs_events`, and the form's edits. */
export function getQueueFields(values: Record<string, unknown>): QueueField[] {
  return [
    ...BASIC_FIELDS,
    ...markAdvanced<QueueFormBody>([
      ...LINE_FIELDS,
      { name: 'webhook_url', label: 'Webhook URL', hint: 'Events are sent here. HTTPS only.' },
      ...getSecretFields(values['signs_events'] === true, values['remove_secret'] === true),
      ...EVENT_FIELDS,
    ]),
  ];
}
