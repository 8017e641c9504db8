import { Injectable, type PipeTransform } from '@nestjs/common';
import { ApiParam } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { ApiWorkspaceQuery, getWorkspaceOrThrow } from '../../auth/principal.js';
import { assertFound } from '../../../common/errors/api-error.js';
import { throughPipe } from '../../../common/decorators/parameters.decorator.js';
import { isId } from '../../../common/ids.js';
import type { WalkInQueueEntity } from './walk-in-queue.entity.js';
import { WalkInQueuesService } from './walk-in-queues.service.js';

@Injectable()
class WorkspaceQueuePipe implements PipeTransform {
  constructor(private readonly queues: WalkInQueuesService) {}

  async transform(request: FastifyRequest): Promise<WalkInQueueEntity> {
    const workspace = getWorkspaceOrThrow(request);
    const { id } = request.params as { id: string };
    return assertFound(isId(id) ? await this.queues.find(workspace.id, id) : null, 'queue');
  }
}

/**
 * Injects the queue with the path's `:id`; a 404 unless it belongs to the request's workspace.
 */
export function WorkspaceQueue(): ParameterDecorator {
  return throughPipe(
    WorkspaceQueuePipe,
    ApiParam({ name: 'id', type: String }),
    ApiWorkspaceQuery(),
  );
}
