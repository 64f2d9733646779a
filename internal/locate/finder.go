package locate

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/rpc"
	"github.com/remora-hbase/remora/internal/zk"
)

// A Role is a server that a client must find before it can ask anything else.
type Role int

// The roles. The cluster's id is found in the same way.
const (
	MetaServer Role = iota
	ActiveMaster
	ClusterID
	roles
)

// stagger is how long one seed has before the next is asked as well.
const stagger = 250 * time.Millisecond

// errNotYet is a seed's answer while the role is changing hands.
var errNotYet = errors.New("HBase may be starting or failing over")

// A Finder learns from seed servers who holds each Role, and remembers it.
type Finder struct {
	pool    *rpc.Pool
	timeout time.Duration
	step    hbase.Step
	// port is what a seed's port should be, for errors.
	port string
	ask  func(limit retry.Limit, seed string, role Role) (string, error)
	// askState is nil for the registry, which HBase 1 does not have.
	askState func(limit retry.Limit, seed, table string) (string, error)

	mu sync.Mutex
	// seeds are the configured ones, and learned those that the cluster named.
	seeds, learned []string
	worked         bool
	known          [roles]string
	searches       [roles]*shared[string]
}

// Find returns the address of the server in a role.
func (f *Finder) Find(limit retry.Limit, role Role) (string, error) {
	f.mu.Lock()
	if addr := f.known[role]; addr != "" {
		f.mu.Unlock()
		return addr, nil
	}
	if f.searches[role] == nil {
		f.searches[role] = share(f.pool, func() (string, error) {
			addr, err := f.search(func(limit retry.Limit, seed string) (string, error) { return f.ask(limit, seed, role) })
			f.mu.Lock()
			defer f.mu.Unlock()
			f.known[role], f.searches[role], f.worked = addr, nil, f.worked || err == nil
			return addr, err
		})
	}
	search, worked := f.searches[role], f.worked
	f.mu.Unlock()
	if !limit.Wait(search.done) {
		err := retry.ErrNoAnswer
		if !worked {
			err = fmt.Errorf("%w (can it be reached, and is it %s?)", err, f.port)
		}
		return "", retry.At(f.step, strings.Join(f.seeds, ","), err)
	}
	return search.found, search.err
}

// TableState reads a table's state from ZooKeeper, where HBase 1 keeps it.
func (f *Finder) TableState(limit retry.Limit, table string) (pb.TableState_State, error) {
	if f.askState == nil {
		return pb.TableState_ENABLED, nil
	}
	search := share(f.pool, func() (string, error) {
		return f.search(func(limit retry.Limit, seed string) (string, error) { return f.askState(limit, seed, table) })
	})
	if !limit.Wait(search.done) {
		return 0, retry.At(f.step, strings.Join(f.seeds, ","), retry.ErrNoAnswer)
	}
	return pb.TableState_State(pb.TableState_State_value[search.found]), search.err
}

// Forget drops what is known of a role, if it is still the address that failed.
func (f *Finder) Forget(role Role, addr string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.known[role] == addr {
		f.known[role] = ""
	}
}

type answer struct {
	seed, addr string
	err        error
}

// search asks each seed at most once, and returns the first good answer. A seed
// that hangs delays the next only by the stagger.
func (f *Finder) search(ask func(limit retry.Limit, seed string) (string, error)) (string, error) {
	f.mu.Lock()
	seeds, worked := slices.Concat(shuffled(f.seeds), shuffled(f.learned)), f.worked
	f.mu.Unlock()

	ctx, cancel := context.WithCancel(f.pool.Context())
	var asking sync.WaitGroup
	defer asking.Wait()
	defer cancel()

	answers := make(chan answer, len(seeds))
	var failures []answer
	for asked := 0; len(failures) < len(seeds); {
		if asked < len(seeds) {
			seed := seeds[asked]
			asked++
			asking.Go(func() {
				addr, err := ask(retry.Within(ctx, f.timeout), seed)
				answers <- answer{seed, addr, err}
			})
		}
		select {
		case a := <-answers:
			if a.err == nil {
				return a.addr, nil
			}
			failures = append(failures, a)
		case <-time.After(stagger):
			// A seed that is up but has no answer yet is worth asking again
			// sooner than one that hangs is worth waiting for.
			if asked == len(seeds) && slices.ContainsFunc(failures, func(a answer) bool { return errors.Is(a.err, errNotYet) }) {
				return "", f.failure(failures, false)
			}
		}
	}
	if f.pool.Context().Err() != nil {
		return "", hbase.ErrClosed
	}
	return "", f.failure(failures, !worked && !slices.ContainsFunc(failures, func(a answer) bool { return !misconfigured(a.err) }))
}

func shuffled(seeds []string) []string {
	seeds = slices.Clone(seeds)
	rand.Shuffle(len(seeds), func(i, j int) { seeds[i], seeds[j] = seeds[j], seeds[i] })
	return seeds
}

// misconfigured reports whether an error, from a seed that has never worked,
// points to a mistake that waiting will not mend.
func misconfigured(err error) bool {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return dns.IsNotFound
	}
	return errors.Is(err, errNoParent) || errors.Is(err, zk.ErrNotZooKeeper) || errors.Is(err, zk.ErrNoAuth) ||
		errors.Is(err, hbase.ErrMalformedReply)
}

func (f *Finder) failure(failures []answer, final bool) error {
	slices.SortFunc(failures, func(a, b answer) int { return strings.Compare(a.seed, b.seed) })
	err := retry.AsOpError(failures[0].err).Err
	for _, a := range failures[1:] {
		err = fmt.Errorf("%w; %s: %w", err, a.seed, retry.AsOpError(a.err).Err)
	}
	if final {
		err = retry.Final(err)
	} else if f.step == hbase.StepZooKeeper && !errors.Is(err, errNotYet) {
		err = retry.QuorumError{Err: err}
	}
	return retry.At(f.step, failures[0].seed, err)
}
