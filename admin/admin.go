// Package admin administers tables, namespaces, snapshots and regions.
//
// Each change returns once the cluster has finished it, under the same deadline
// as any other call, so give a long one a context with time to spare. A change
// that outlasts its deadline goes on in the cluster, and its error matches
// hbase.ErrOutcomeUnknown.
package admin

import (
	"context"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
)

// An Admin administers a cluster. It is safe for concurrent use, and needs no
// closing.
type Admin struct {
	driver driver.Transport
}

// New returns an Admin that uses a client's connections and settings.
func New(client *remora.Client) *Admin { return &Admin{driver: client.Transport()} }

// Status returns what the master knows of its servers.
func (a *Admin) Status(ctx context.Context) (hbase.ClusterStatus, error) { return a.driver.Status(ctx) }

// steps runs calls in order under one deadline, up to the first failure.
func (a *Admin) steps(ctx context.Context, steps ...func(context.Context) error) error {
	ctx, cancel := a.driver.WithDeadline(ctx)
	defer cancel()
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}
