import { ApiProperty, ApiPropertyOptional, ApiSchema } from '@nestjs/swagger';

/** A `notify` URL on this origin is delivered to `anteroom listen`. `.invalid` never resolves. */
export const LISTENER_ORIGIN = 'https://listen.invalid';

export const QUEUE_TYPES = ['seat_queue', 'walk_in'] as const;
export type QueueType = (typeof QUEUE_TYPES)[number];

@ApiSchema({ name: 'Listening' })
export class StreamSubscriptionDto {
  @ApiProperty() workspace_id!: string;

  @ApiProperty({ description: 'Constant for a given key and workspace.' })
  signing_secret!: string;

  @ApiProperty({
    enum: QUEUE_TYPES,
    isArray: true,
    description: 'The queue types that are streamed. `walk_in` requires `queues:manage`.',
  })
  lines!: QueueType[];
}

@ApiSchema({ name: 'RelayedRequest' })
export class ForwardedRequestDto {
  @ApiProperty() event!: string;

  @ApiProperty({ type: 'object', additionalProperties: { type: 'string' } })
  headers!: Record<string, string>;

  @ApiProperty({ description: 'The exact body that was signed.' }) body!: string;

  @ApiPropertyOptional({ description: 'For a `notify` delivery: the path and query of its URL.' })
  notify_path?: string;
}

@ApiSchema({ name: 'ListenerMessage' })
export class StreamMessageDto {
  @ApiPropertyOptional({ description: 'Present in the first message.' })
  listening?: StreamSubscriptionDto;
  @ApiPropertyOptional({ description: 'Present in every later message.' })
  request?: ForwardedRequestDto;
}
