import { type MigrationInterface, type QueryRunner, Table, type TableOptions } from 'typeorm';

/** A migration that only adds tables. */
export abstract class CreateTables implements MigrationInterface {
  protected abstract readonly tables: TableOptions[];

  async up(runner: QueryRunner): Promise<void> {
    for (const table of this.tables) await runner.createTable(new Table(table));
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const table of this.tables.toReversed()) await runner.dropTable(table.name);
  }
}
