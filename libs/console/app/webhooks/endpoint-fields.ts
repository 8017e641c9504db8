import type { CreateEndpointDto } from '../../../../src/modules/webhooks/endpoints/dto/endpoint.dto.js';
import type { Field } from '../forms/fields.js';
import { HEADERS_FIELD } from './headers-field.js';

const EVENT_DESCRIPTIONS = {
  '*': 'Every event.',
  'queue.*': 'Every event of a ticket.',
  'queue.claimable': 'A seat is reserved for a ticket.',
  'queue.position': 'A ticket has moved.',
  'queue.dropped': 'A ticket has lost its place.',
  'session.*': 'Every event of a session.',
  'session.started': 'A seat was taken.',
  'session.ended': 'A seat was given up.',
  'endpoint.*': 'Every event of another endpoint.',
  'endpoint.failing': 'It has failed for 10 minutes.',
  'endpoint.recovered': 'It works again.',
  'endpoint.disabled': 'It was disabled.',
};

export const ENDPOINT_EVENTS = Object.keys(EVENT_DESCRIPTIONS).filter(
  (name) => !name.endsWith('*'),
);

export const ENDPOINT_FIELDS: Field<CreateEndpointDto>[] = [
  { name: 'url', label: 'URL', isRequired: true, hint: 'An https:// URL with a public address.' },
  { name: 'description', label: 'Description' },
  {
    name: 'events',
    label: 'Events',
    type: 'choices',
    options: EVENT_DESCRIPTIONS,
    isRequired: true,
  },
  HEADERS_FIELD,
];
