// Package pgstore is a store in one table of a PostgreSQL database.
package pgstore

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/entrain/entrain/host/internal/store"
)

// A Store is a [store.Store].
type Store struct {
	pool  *pgxpool.Pool
	table string // quoted
}

// New returns a store in the table entrain_NAME. It connects when it is first used.
func New(url, name string) (*Store, error) {
	config, err := pgxpool.ParseConfig(url) // its error hides the password
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	return &Store{pool, pgx.Identifier{"entrain_" + strings.ToLower(name)}.Sanitize()}, err
}

// Prepare makes the table, unless it is there. A role that may not make one can use one.
func (s *Store) Prepare(ctx context.Context) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext($1))`, s.table); err != nil {
			return err
		}
		var exists bool
		err := tx.QueryRow(ctx, `SELECT to_regclass($1) IS NOT NULL`, s.table).Scan(&exists)
		if err == nil && !exists {
			_, err = tx.Exec(ctx, `CREATE TABLE IF NOT EXISTS `+s.table+` (
				key text COLLATE "C" PRIMARY KEY, version text NOT NULL, value bytea NOT NULL, written timestamptz NOT NULL)`)
		}
		return err
	})
}

// Close closes the connections.
func (s *Store) Close() error {
	s.pool.Close()
	return nil
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, key string) (value []byte, version string, err error) {
	err = s.pool.QueryRow(ctx, `SELECT value, version FROM `+s.table+` WHERE key = $1`, key).Scan(&value, &version)
	if errors.Is(err, pgx.ErrNoRows) {
		err = fs.ErrNotExist
	}
	return value, version, err
}

// Put implements [store.Store].
func (s *Store) Put(ctx context.Context, key string, value []byte, version string) (string, error) {
	next := rand.Text()
	if value == nil {
		value = []byte{} // not NULL
	}
	if version == "" {
		return next, s.change(ctx, `INSERT INTO `+s.table+` VALUES ($1, $2, $3, now()) ON CONFLICT DO NOTHING`, key, next, value)
	}
	return next, s.change(ctx, `UPDATE `+s.table+` SET version = $2, value = $3, written = now() WHERE key = $1 AND version = $4`, key, next, value, version)
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, key, version string) error {
	return s.change(ctx, `DELETE FROM `+s.table+` WHERE key = $1 AND version = $2`, key, version)
}

// change runs a statement that changes one row, unless another writer came first.
func (s *Store) change(ctx context.Context, statement string, args ...any) error {
	tag, err := s.pool.Exec(ctx, statement, args...)
	if err == nil && tag.RowsAffected() == 0 {
		return store.ErrConflict
	}
	return err
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, folder string, each func(string, int64, time.Time)) error {
	rows, _ := s.pool.Query(ctx, `SELECT key, octet_length(value), written FROM `+s.table+` WHERE starts_with(key, $1)`, folder+"/") // rows has the error
	var key string
	var size int64
	var written time.Time
	_, err := pgx.ForEachRow(rows, []any{&key, &size, &written}, func() error {
		each(key, size, written)
		return nil
	})
	return err
}
