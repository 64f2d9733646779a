package server

import (
	"bufio"
	"context"
	"net"
	"strconv"

	"github.com/remora-hbase/remora/internal/pb"
)

// A node is the master or a region server, across its restarts.
type node struct {
	cluster *Cluster
	// It listens on bind, and tells clients to dial host.
	bind, host string
	port       int
	// process is nil while the node is stopped.
	*process
}

// A process is one run of a node. It takes its memory with it.
type process struct {
	startCode int64
	ctx       context.Context
	cancel    context.CancelFunc
	listener  net.Listener
	sockets   map[net.Conn]bool
	// thawed is set while the process is frozen, and closed when that ends.
	thawed chan struct{}

	scanners map[uint64]*scanner
	nonces   nonces
}

func (n *node) addr() string { return net.JoinHostPort(n.host, strconv.Itoa(n.port)) }

func (n *node) name() *pb.ServerName {
	return &pb.ServerName{HostName: &n.host, Port: new(uint32(n.port)), StartCode: new(uint64(n.startCode))}
}

func (n *node) listen(port string) error {
	c := n.cluster
	l, err := c.cfg.Listen(net.JoinHostPort(n.bind, port))
	if err != nil {
		return err
	}
	_, port, _ = net.SplitHostPort(l.Addr().String())
	n.port, _ = strconv.Atoi(port)
	p := &process{startCode: c.newID(), listener: l, sockets: map[net.Conn]bool{}, scanners: map[uint64]*scanner{}}
	p.ctx, p.cancel = context.WithCancel(c.ctx)
	n.process = p
	c.workers.Go(func() {
		for {
			socket, err := l.Accept()
			if err != nil {
				return
			}
			c.workers.Go(func() { (&session{node: n, process: p, socket: socket}).run() })
		}
	})
	return nil
}

func (n *node) stop() {
	if n.process == nil {
		return
	}
	n.cancel()
	n.listener.Close()
	n.closeSockets()
	for _, s := range n.scanners {
		n.closeScanner(s)
	}
	n.process = nil
}

func (p *process) closeSockets() {
	for socket := range p.sockets {
		socket.Close()
	}
}

// A session is one client's socket.
type session struct {
	node    *node
	process *process
	socket  net.Conn
}

func (s *session) run() {
	c := s.node.cluster
	defer s.socket.Close()
	if !s.lock() {
		return
	}
	s.process.sockets[s.socket] = true
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(s.process.sockets, s.socket)
	}()

	// A ZooKeeper client begins with a short length, and an HBase client with a word.
	r := bufio.NewReader(s.socket)
	if start, err := r.Peek(1); err == nil && start[0] == 0 && s.node == c.master {
		s.serveZooKeeper(r)
	} else if err == nil {
		s.serveRPC(r)
	}
}

// lock takes the cluster's lock once the process is not frozen. If the process has
// ended it returns false, without the lock.
func (s *session) lock() bool {
	mu := &s.node.cluster.mu
	for mu.Lock(); s.process.ctx.Err() == nil; mu.Lock() {
		thawed := s.process.thawed
		if thawed == nil {
			return true
		}
		mu.Unlock()
		select {
		case <-thawed:
		case <-s.process.ctx.Done():
		}
	}
	mu.Unlock()
	return false
}

// awake waits out any freeze, and reports whether the process still runs.
func (s *session) awake() bool {
	ok := s.lock()
	if ok {
		s.node.cluster.mu.Unlock()
	}
	return ok
}
