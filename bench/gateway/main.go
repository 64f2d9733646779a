//go:build linux

// Command gateway puts the same Thrift load on remora gateway and on the stock Thrift server,
// in turns, against one real HBase that it starts. Run it from the repository's root, on a
// machine that is doing nothing else.
package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/internal/bench"
	"github.com/remora-hbase/remora/internal/procstat"
	"github.com/remora-hbase/remora/internal/realhbase"
	"github.com/remora-hbase/remora/internal/thriftwire"
	"github.com/remora-hbase/remora/internal/thriftwire/thrift1"
	"github.com/remora-hbase/remora/internal/thriftwire/thrift2"
	"github.com/remora-hbase/remora/thrift"
)

var (
	cases    = flag.String("cases", "get:1,get:64,mget:4,scan:1,short-scan:4,put:1,put:64,load:4", "workload:callers, ... of "+strings.Join(bench.Workloads(), " "))
	api      = flag.Int("api", 1, "the Thrift API")
	rounds   = flag.Int("rounds", 3, "runs on each server, which take turns")
	rows     = flag.Int("rows", bench.Usual.Rows, "rows in the table")
	duration = flag.Duration("duration", 3*time.Second, "measured time of a run")
	warmup   = flag.Duration("warmup", time.Minute, "longest that the JVMs run each workload before it is measured")
	idlers   = flag.Int("connections", 10_000, "clients to connect to the gateway at the end, each of which makes a get")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "gateway:", err)
		os.Exit(1)
	}
}

// A server is one of the two that are compared.
type server struct {
	name, addr string
	pid        int
}

func run(ctx context.Context) error {
	cluster, err := realhbase.Start(ctx, realhbase.Options{Heap: "4g", Optimised: true, Site: map[string]string{"zookeeper.session.timeout": "120000"}})
	if err != nil {
		return err
	}
	defer cluster.Stop()
	if err := load(ctx, cluster); err != nil {
		return err
	}
	stock, err := cluster.StartThrift(ctx, realhbase.ThriftOptions{API: *api, Optimised: true})
	if err != nil {
		return err
	}
	ours, stop, err := startGateway(ctx, cluster)
	if err != nil {
		return err
	}
	defer stop()
	servers, jvms := []server{ours, {"stock " + cluster.ThriftRelease(), stock.Addr(), stock.PID()}}, append(cluster.PIDs(), stock.PID())

	warmed := map[string]bool{}
	for text := range strings.SplitSeq(*cases, ",") {
		workload, callers, _ := strings.Cut(text, ":")
		opts := bench.Options{Workload: workload, Shape: bench.Usual.WithRows(*rows), Duration: *duration, Warmup: 500 * time.Millisecond}
		if opts.Callers, err = strconv.Atoi(callers); err != nil || opts.Check() != nil {
			return fmt.Errorf("case %q is not workload:callers", text)
		}
		if !warmed[workload] {
			if warmed[workload], err = true, warm(ctx, servers, jvms, opts); err != nil {
				return err
			}
		}
		runs := make([][]figures, len(servers))
		for turn := range *rounds * len(servers) {
			i := (turn + turn/len(servers)) % len(servers)
			procstat.AwaitCompilers(jvms...)
			f, err := servers[i].measure(ctx, opts)
			if err != nil {
				return fmt.Errorf("%s on %s: %w", text, servers[i].name, err)
			}
			runs[i] = append(runs[i], f)
		}
		report(opts, servers, runs)
	}
	return crowd(ctx, ours)
}

func load(ctx context.Context, cluster *realhbase.Cluster) error {
	client, err := remora.Connect(ctx, cluster.URL())
	if err != nil {
		return err
	}
	defer client.Close()
	return bench.Load(ctx, client, bench.Usual.WithRows(*rows))
}

func startGateway(ctx context.Context, cluster *realhbase.Cluster) (_ server, stop func(), _ error) {
	program := filepath.Join(cluster.Dir, "remora")
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", program, "./cmd/remora").CombinedOutput(); err != nil {
		return server{}, nil, fmt.Errorf("%w\n%s", err, out)
	}
	cmd := exec.CommandContext(ctx, program, "gateway", "--url", cluster.URL(), "--listen", "127.0.0.1:0", "--api", strconv.Itoa(*api))
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		return server{}, nil, err
	}
	url, err := bufio.NewReader(out).ReadString('\n')
	_, addr, _ := strings.Cut(strings.TrimSpace(url), "://")
	return server{"gateway", addr, cmd.Process.Pid}, func() { _ = errors.Join(cmd.Process.Kill(), cmd.Wait()) }, err
}

// warm runs a workload on both servers until the JVMs have stopped compiling.
func warm(ctx context.Context, servers []server, jvms []int, opts bench.Options) error {
	const settled = 200 * time.Millisecond
	opts.Callers, opts.Duration = 8, time.Second
	for end, compiled := time.Now().Add(*warmup), -settled; time.Now().Before(end); {
		for _, s := range []server{servers[0], servers[1], servers[1]} {
			if _, err := s.measure(ctx, opts); err != nil {
				return err
			}
		}
		before := compiled
		if compiled = procstat.AwaitCompilers(jvms...); compiled-before < settled {
			break
		}
	}
	return nil
}

func (s server) connect(ctx context.Context, sockets int) (*remora.Client, error) {
	return thrift.ConnectConfig(ctx, remora.Config{Thrift: remora.ThriftConfig{Servers: []string{s.addr}, API: *api, PoolSize: sockets}})
}

// figures are the rate, the median time of a call, the server's CPU for a row, its memory, and
// the load's own CPU for a row.
type figures [5]float64

// marks reads a server's CPU time at each line of progress.
type marks struct {
	pid   int
	times []time.Duration
}

func (m *marks) Write(line []byte) (int, error) {
	m.times = append(m.times, procstat.CPU(m.pid))
	return len(line), nil
}

func (s server) measure(ctx context.Context, opts bench.Options) (figures, error) {
	client, err := s.connect(ctx, opts.Callers)
	if err != nil {
		return figures{}, err
	}
	defer client.Close()
	m := &marks{pid: s.pid}
	r, err := bench.Run(ctx, bench.NewRemora(client, opts.Shape), opts, m)
	return figures{r.OpsPerSecond, r.P50, (m.times[1] - m.times[0]).Seconds() * 1e6 / float64(r.Ops), procstat.ResidentMB(s.pid), r.CPUPerOp}, err
}

func report(opts bench.Options, servers []server, runs [][]figures) {
	fmt.Printf("\n%s, %d callers\n", opts.Workload, opts.Callers)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	defer table.Flush()
	fmt.Fprintln(table, "server\tops/s\tp50 ms\tserver µs/op\tserver MB\tclient µs/op\trange of ops/s\t")
	var medians [2]figures
	for i, s := range servers {
		var spread string
		for column := range medians[i] {
			slices.SortFunc(runs[i], func(a, b figures) int { return cmp.Compare(a[column], b[column]) })
			if medians[i][column] = runs[i][len(runs[i])/2][column]; column == 0 {
				spread = fmt.Sprintf("%.0f-%.0f", runs[i][0][0], runs[i][len(runs[i])-1][0])
			}
		}
		m := medians[i]
		fmt.Fprintf(table, "%s\t%.0f\t%.3f\t%.2f\t%.0f\t%.2f\t%s\t\n", s.name, m[0], m[1], m[2], m[3], m[4], spread)
	}
	fmt.Fprint(table, "ratio\t")
	for column := range medians[0] {
		fmt.Fprintf(table, "%.2f\t", medians[0][column]/medians[1][column])
	}
	fmt.Fprintln(table, "\t")
}

// crowd connects many clients, and has each make a get once all are connected.
func crowd(ctx context.Context, s server) error {
	conns := make([]*thriftwire.Conn, *idlers)
	for i := range conns {
		socket, err := new(net.Dialer).DialContext(ctx, "tcp", s.addr)
		if err != nil {
			return err
		}
		defer socket.Close()
		conns[i] = thriftwire.NewConn(socket, thriftwire.Limits{Bytes: 1 << 20, Elements: 1 << 10})
		conns[i].Speak(thriftwire.Dialect{})
	}
	for i, c := range conns {
		method, args := "getRow", thriftwire.Writable(&thrift1.RowCall{Table: bench.Table, Key: bench.Key(i % *rows)})
		if *api == 2 {
			method, args = "get", &thrift2.GetCall{Table: bench.Table, Query: &thrift2.Get{Key: bench.Key(i % *rows)}}
		}
		if reply, _, err := c.Call(method, args, nil); err != nil || reply.Thrown != nil || reply.Refusal != nil {
			return errors.Join(fmt.Errorf("client %d got %+v", i, reply), err)
		}
	}
	fmt.Printf("\n%d clients each made a get, and the gateway holds %.0f MB\n", len(conns), procstat.ResidentMB(s.pid))
	return nil
}
