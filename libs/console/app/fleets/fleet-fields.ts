import type { CreateFleetDto } from '../../../../src/modules/fleets/dto/fleet.dto.js';
import type { Field } from '../forms/fields.js';

function createNumberField(
  name: keyof CreateFleetDto,
  label: string,
  hint: string,
): Field<CreateFleetDto> {
  return { name, label, hint, type: 'number', placeholder: 'Default' };
}

export const FLEET_NAME_FIELD: Field<CreateFleetDto> = {
  name: 'name',
  label: 'Name',
  isRequired: true,
};

export const FLEET_SETTING_FIELDS: Field<CreateFleetDto>[] = [
  createNumberField('claim_window_s', 'Claim window (s)', 'How long a reserved seat is held.'),
  createNumberField('max_lapses', 'Lapses allowed', 'Missed claims that drop a ticket.'),
  createNumberField('idle_s', 'Ticket idle limit (s)', 'Silence that drops a ticket.'),
  createNumberField(
    'notify_idle_s',
    'Idle limit with notify (s)',
    'The same, if it has a webhook.',
  ),
  createNumberField('retry_after_s', 'Polling interval (s)', 'Less than the idle limit.'),
  createNumberField(
    'max_retry_after_s',
    'Longest polling interval (s)',
    'Far back in a line of over 1,000.',
  ),
  createNumberField('position_throttle_s', 'Position events (s)', 'The least time between two.'),
  createNumberField('max_session_s', 'Session cap (s)', 'The longest that a seat is kept.'),
  createNumberField('session_idle_s', 'Session idle limit (s)', 'Silence that ends a session.'),
  createNumberField('typical_session_s', 'Typical session (s)', 'Assumed until it is measured.'),
  createNumberField('max_waiting', 'Longest line', 'Past it, newcomers are refused.'),
  {
    name: 'require_heartbeat',
    label: 'Require heartbeats',
    type: 'flag',
    hint: 'A session’s silence counts from its start, and not from its first heartbeat.',
  },
];

export const LAUNCH_FIELDS: Field<CreateFleetDto>[] = [
  {
    name: 'opens_at',
    label: 'Opens at',
    type: 'time',
    hint: 'In your time zone. Nobody is seated before it, and those who come early get a random order. Blank is open.',
  },
  {
    name: 'admissions_per_minute',
    label: 'Admissions a minute',
    type: 'number',
    placeholder: 'No limit',
    hint: 'Seats are given evenly.',
  },
];
