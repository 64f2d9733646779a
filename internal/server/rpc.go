package server

import (
	"io"
	"math"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/internal/frame"
	"github.com/remora-hbase/remora/internal/pb"
	"github.com/remora-hbase/remora/internal/retry"
	"github.com/remora-hbase/remora/internal/wire"
	"github.com/remora-hbase/remora/snappy"
)

// maxInProgress is how many of a socket's requests are served at once.
const maxInProgress = 1024

// A call is one request. Its handler runs under the cluster's lock.
type call struct {
	*Cluster
	node *node
	// blocks says whether the client takes cell blocks. in is what is left of the
	// request's, and out is the reply's.
	blocks  bool
	codec   driver.Codec
	in, out []byte
	// deadline is zero if the client set none.
	deadline time.Time
}

// A handler serves one method.
type handler struct {
	request func() proto.Message
	serve   func(*call, proto.Message) (proto.Message, error)
}

// handle makes a handler from a function that takes the method's own request.
func handle[R proto.Message](serve func(*call, R) (proto.Message, error)) handler {
	var zero R
	return handler{
		func() proto.Message { return zero.ProtoReflect().New().Interface() },
		func(c *call, m proto.Message) (proto.Message, error) { return serve(c, m.(R)) },
	}
}

// none stands for a request or a reply with no fields.
type none = pb.CreateTableResponse

var services = map[string]map[string]handler{
	wire.ClientService: {
		"Get": handle((*call).get), "Mutate": handle((*call).mutate), "Multi": handle((*call).multi), "Scan": handle((*call).scan),
	},
	wire.RegistryService: registryService,
	wire.MasterService:   masterService,
	wire.AdminService:    adminService,
}

var codecs = map[string]driver.Codec{wire.Gzip{}.Class(): wire.Gzip{}, snappy.Codec.Class(): snappy.Codec}

func (s *session) serveRPC(r io.Reader) {
	header, err := s.handshake(r)
	if err != nil {
		_, _ = s.socket.Write(frame.Reply(math.MaxUint32, exceptionOf(err), nil, nil))
	}
	if header == nil {
		return
	}
	turns, codec := make(chan struct{}, maxInProgress), codecs[header.GetCellBlockCompressorClass()]
	for s.awake() {
		var request pb.RequestHeader
		param, cells, err := frame.ReadMessage(r, &request)
		if err == nil && codec != nil && len(cells) > 0 {
			cells, err = codec.Expand(nil, cells, frame.MaxSize)
		}
		if err != nil {
			return
		}
		c := &call{Cluster: s.node.cluster, node: s.node, blocks: header.GetCellBlockCodecClass() != "", codec: codec, in: cells}
		if request.GetTimeout() > 0 {
			c.deadline = time.Now().Add(time.Duration(request.GetTimeout()) * time.Millisecond)
		}
		turns <- struct{}{}
		c.workers.Go(func() {
			defer func() { <-turns }()
			s.answer(c, header.GetServiceName(), &request, param)
		})
	}
}

// handshake returns nil, and perhaps an error for the client, if the socket is
// to be closed.
func (s *session) handshake(r io.Reader) (*pb.ConnectionHeader, error) {
	preamble := make([]byte, 6)
	if _, err := io.ReadFull(r, preamble); err != nil || !s.awake() {
		return nil, nil //nolint:nilerr // nobody is left to tell
	}
	const simpleAuth = "HBas\x00\x50"
	switch text := string(preamble); {
	case text == "Regist":
		_, _ = s.socket.Write(frame.Reply(math.MaxUint32, nil, wire.Marshal(&pb.ClusterId{ClusterId: &s.node.cluster.id}), nil))
		return nil, nil
	case text == wire.KerberosPreamble: // the answer that means "use simple authentication"
		_, _ = frame.Read(r)
		_, _ = s.socket.Write([]byte("\x00\x00\x00\x00\xff\xff\xff\xa8"))
	case text == "Securi" || strings.HasPrefix(text, "HBas") && text != simpleAuth:
		return nil, lacks("authentication")
	case text != simpleAuth:
		return nil, throw("ipc.FatalConnectionException", "Expected HEADER=HBas but received %q", preamble)
	}
	var header pb.ConnectionHeader
	encoded, err := frame.Read(r)
	if err == nil {
		err = proto.Unmarshal(encoded, &header)
	}
	switch codec := header.GetCellBlockCodecClass(); {
	case err != nil:
		return nil, refuse("%v", err)
	case header.GetCellBlockCompressorClass() != "" && codecs[header.GetCellBlockCompressorClass()] == nil:
		return nil, lacks("the compressor " + header.GetCellBlockCompressorClass())
	case codec != "" && codec != javaPackage+"codec.KeyValueCodec":
		return nil, lacks("the codec " + codec)
	}
	return &header, nil
}

func (s *session) answer(c *call, service string, header *pb.RequestHeader, param []byte) {
	var request, result proto.Message
	h, err := s.find(service, header.GetMethodName())
	if err == nil {
		request = h.request()
		err = decode(param, request)
	}
	if !s.lock() {
		return
	}
	fault := c.fault(service, request)
	if fault.Delay > 0 {
		c.mu.Unlock()
		if retry.Within(s.process.ctx, fault.Delay).Wait(nil); !s.lock() {
			return
		}
	}
	switch {
	case !c.deadline.IsZero() && time.Now().After(c.deadline):
		fault.LoseReply = true // as HBase drops a call that expired in its queue
	case fault.Exception != "":
		err = &exception{fault.Exception, "injected by remoratest"}
	case err == nil:
		result, err = h.serve(c, request)
	}
	c.mu.Unlock()

	if c.codec != nil && len(c.out) > 0 {
		c.out = c.codec.Compress(nil, c.out)
	}
	if fault.CutConnection {
		s.socket.Close()
	} else if reply := frame.Reply(header.GetCallId(), exceptionOf(err), wire.Marshal(result), c.out); !fault.LoseReply && s.awake() {
		_, _ = s.socket.Write(reply) // whole writes never interleave, and the reader notices a closed socket
	}
}

func (s *session) find(service, method string) (handler, error) {
	h, known := services[service][method]
	switch {
	case service == wire.MasterService && s.node != s.node.cluster.master:
		return h, throw("MasterNotRunningException", "this is a region server")
	case !known:
		return h, lacks("the method " + service + "." + method)
	}
	return h, nil
}

// decode refuses a field that we do not know, since ignoring it could change an
// answer.
func decode(param []byte, request proto.Message) error {
	if err := proto.Unmarshal(param, request); err != nil {
		return refuse("%v", err)
	}
	return checkKnown(request.ProtoReflect())
}

func checkKnown(m protoreflect.Message) (err error) {
	if unknown := m.GetUnknown(); len(unknown) > 0 {
		return lacksField(m.Descriptor().Name(), unknown)
	}
	m.Range(func(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		switch {
		case field.Message() == nil:
		case field.IsList():
			for i := 0; i < v.List().Len() && err == nil; i++ {
				err = checkKnown(v.List().Get(i).Message())
			}
		default:
			err = checkKnown(v.Message())
		}
		return err == nil
	})
	return err
}
