import { Injectable } from '@nestjs/common';
import { Column, Entity, PrimaryColumn } from 'typeorm';
import { DatabaseService } from './database.service.js';

@Entity('installation')
export class InstallationEntity {
  @PrimaryColumn('text') name!: string;
  @Column('text') value!: string;
}

/** Write-once key-value metadata of this installation. The first node to write a name wins. */
@Injectable()
export class InstallationRepository {
  constructor(private readonly database: DatabaseService) {}

  has(name: string): Promise<boolean> {
    return this.database.read((sql) => sql.existsBy(InstallationEntity, { name }));
  }

  /** Inserts `initialValue` unless `name` exists, and returns the stored value. */
  getOrCreate(name: string, initialValue: string): Promise<string> {
    return this.database.write(async (sql) => {
      const insert = sql.createQueryBuilder().insert().into(InstallationEntity);
      await insert.values({ name, value: initialValue }).orIgnore().execute();
      return (await sql.findOneByOrFail(InstallationEntity, { name })).value;
    });
  }
}
