package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5"
)

// PostgresServer is one PostgreSQL server, which trusts the user postgres on loopback.
type PostgresServer struct {
	dir     string
	port    int
	process *Process
}

// StartPostgres starts an empty server. Its folder is its own, since root has to run it as another user.
func StartPostgres(ctx context.Context) (*PostgresServer, error) {
	port, err := FreePorts(1)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "postgres")
	if err != nil {
		return nil, err
	}
	s := &PostgresServer{dir: dir, port: port}
	if err = s.create(); err == nil {
		err = s.Start(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *PostgresServer) create() error {
	cmd, err := s.command("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
	if err != nil {
		return err
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w: %s", err, out)
	}
	return nil
}

// command finds a program where pg_config says, since Debian keeps the server's off the PATH.
func (s *PostgresServer) command(program string, args ...string) (*exec.Cmd, error) {
	if dir, err := exec.Command("pg_config", "--bindir").Output(); err == nil {
		if path, err := exec.LookPath(filepath.Join(strings.TrimSpace(string(dir)), program)); err == nil {
			program = path
		}
	}
	cmd := exec.Command(program, append([]string{"-D", "data"}, args...)...)
	cmd.Dir = s.dir
	return cmd, demote(cmd, "postgres")
}

// Addr returns the server's host and port.
func (s *PostgresServer) Addr() string { return Loopback(s.port) }

// URL returns the address of the server's first database.
func (s *PostgresServer) URL() string {
	return "postgres://postgres@" + s.Addr() + "/postgres?sslmode=disable"
}

// Start starts a server that is not running, and waits until it answers.
func (s *PostgresServer) Start(ctx context.Context) error {
	cmd, err := s.command("postgres", "-h", "127.0.0.1", "-p", strconv.Itoa(s.port), "-k", "")
	if err == nil {
		s.process, err = serve(ctx, cmd, filepath.Join(s.dir, "postgres.log"), s.answers)
	}
	return err
}

func (s *PostgresServer) answers(ctx context.Context) bool {
	conn, err := pgx.Connect(ctx, s.URL())
	return err == nil && conn.Close(ctx) == nil
}

// Kill ends the server with no checkpoint, so that its next start is a crash recovery, and waits until it is gone.
func (s *PostgresServer) Kill() {
	if s.process != nil {
		s.process.End(syscall.SIGQUIT)
	}
}

// Close ends the server and deletes its data.
func (s *PostgresServer) Close() error {
	s.Kill()
	return os.RemoveAll(s.dir)
}
