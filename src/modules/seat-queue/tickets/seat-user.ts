import { ApiPropertyOptional } from '@nestjs/swagger';
import { appendRawMetadata, METADATA_SCHEMA } from '../../../common/raw-json.js';
import type { SeatUser } from '../store/seat-scripts.js';

/** The response fields that `serializeWithUser` appends. */
export class SeatUserDto {
  @ApiPropertyOptional({ description: 'The end user, if one was named on joining.' })
  subject?: string;

  @ApiPropertyOptional({ ...METADATA_SCHEMA, description: 'As sent on joining, if it was.' })
  metadata?: unknown;
}

/** JSON text of `fields`, followed by the user's `subject` and verbatim `metadata`, if present. */
export function serializeWithUser(fields: object, user: SeatUser | undefined): string {
  return appendRawMetadata({ ...fields, subject: user?.subject }, user?.metadata);
}
