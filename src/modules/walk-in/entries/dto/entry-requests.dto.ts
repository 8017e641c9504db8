import { applyDecorators } from '@nestjs/common';
import { IsBoolean, Matches } from 'class-validator';
import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import {
  MAX_NAME_LENGTH,
  IsId,
  IsIntegerInRange,
  IsOneOf,
  IsText,
  OptionalField,
  RequiredField,
  toValidationOptions,
} from '../../../../common/decorators/validation.decorators.js';
import { WorkspaceScopedDto } from '../../../../common/dto/workspace-scoped.dto.js';
import { METADATA_SCHEMA } from '../../../../common/raw-json.js';
import { MAX_PRIORITY } from '../../../workspaces/dto/workspace.dto.js';
import { CALL_OUTCOMES, type CallOutcome, QUEUE_SIDES, type QueueSide } from '../../store/entry.js';

export function IsJoinToken(): PropertyDecorator {
  return applyDecorators(
    OptionalField(
      "A random secret of one customer's device. Joins with the same one make one entry, with the last one's fields.",
    ),
    Matches(/^[\w-]{32,128}$/, toValidationOptions('32 to 128 letters, digits, - or _')),
    ApiProperty({ type: 'string', minLength: 32, maxLength: 128 }),
  );
}

@ApiSchema({ name: 'JoinBody' })
export class CreateEntryDto extends WorkspaceScopedDto {
  @OptionalField('Up to 8 KiB of JSON, returned as it is with the entry and its events.')
  @ApiProperty(METADATA_SCHEMA)
  metadata?: unknown;

  @OptionalField('Higher is called first. Above 0 it needs `queues:call`. Default: 0.')
  @IsIntegerInRange(0, MAX_PRIORITY)
  priority?: number;

  @OptionalField(
    'Exempts the entry from heartbeats and confirmation. It needs `queues:call` or `self_join`.',
  )
  @IsBoolean()
  in_person?: boolean;

  @IsJoinToken()
  join_token?: string;
}

@ApiSchema({ name: 'DequeueBody' })
export class DequeueEntryDto extends WorkspaceScopedDto {
  @OptionalField('The entry to dequeue. Default: the first.')
  @IsId()
  entry_id?: string;

  @OptionalField(
    'The name of the calling counter. It is shown on the board, and sent with `dequeued`.',
  )
  @IsText(MAX_NAME_LENGTH)
  counter?: string;
}

@ApiSchema({ name: 'RequeueBody' })
export class RequeueEntryDto extends WorkspaceScopedDto {
  @RequiredField('Which end of the entries with its priority.')
  @IsOneOf(QUEUE_SIDES)
  to!: QueueSide;
}

@ApiSchema({ name: 'CompleteBody' })
export class CompleteEntryDto extends WorkspaceScopedDto {
  @RequiredField('How the call ended.')
  @IsOneOf(CALL_OUTCOMES)
  outcome!: CallOutcome;
}

@ApiSchema({ name: 'TransferBody' })
export class TransferEntryDto extends WorkspaceScopedDto {
  @RequiredField('Another queue of the workspace.')
  @IsId()
  queue_id!: string;

  @OptionalField('Which end of the entries with its priority. Default: back.')
  @IsOneOf(QUEUE_SIDES)
  to: QueueSide = 'back';
}
