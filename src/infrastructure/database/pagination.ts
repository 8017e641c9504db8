import type { EntityManager, EntityTarget, FindOptionsWhere } from 'typeorm';
import type { Page } from '../../common/pagination.js';
import { searchPage, type SearchRequest } from '../../common/search.js';

/** One page of the rows that match, oldest first by default. `search` also matches a row's id. */
export function findPage<Row extends { id: string }>(
  sql: EntityManager,
  entity: EntityTarget<Row>,
  where: FindOptionsWhere<Row> | FindOptionsWhere<Row>[],
  request: SearchRequest,
  getSearchTexts: (row: Row) => (string | null)[],
): Promise<Page<Row>> {
  const isDescending = request.order === 'desc';
  return searchPage(request, {
    getCursor: (row) => row.id,
    getSearchTexts: (row) => [row.id, ...getSearchTexts(row)],
    readBatch: (cursor, count) => {
      const query = sql.createQueryBuilder(entity, 'row').where(where);
      if (cursor !== undefined) {
        query.andWhere(`row.id ${isDescending ? '<' : '>'} :cursor`, { cursor });
      }
      return query
        .orderBy('row.id', isDescending ? 'DESC' : 'ASC')
        .limit(count)
        .getMany();
    },
  });
}
