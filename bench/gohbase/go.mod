// A module of its own, so that the peer's dependencies stay out of Remora's.
module github.com/remora-hbase/remora/bench/gohbase

go 1.26.0

replace github.com/remora-hbase/remora => ../..

require (
	github.com/remora-hbase/remora v0.0.0-00010101000000-000000000000
	github.com/tsuna/gohbase v0.0.0-20201125011725-348991136365
	golang.org/x/sync v0.0.0-20190423024810-112230192c58
)

require (
	github.com/go-zookeeper/zk v1.0.2 // indirect
	github.com/gofrs/flock v0.13.2 // indirect
	github.com/golang/protobuf v1.5.0 // indirect
	github.com/golang/snappy v0.0.1 // indirect
	github.com/konsorten/go-windows-terminal-sequences v1.0.1 // indirect
	github.com/sirupsen/logrus v1.5.0 // indirect
	github.com/tidwall/btree v1.8.2 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/time v0.16.0 // indirect
	google.golang.org/protobuf v1.36.12 // indirect
	modernc.org/b v1.0.0 // indirect
)
