// A module of its own, so that the peer's dependencies stay out of Remora's.
module github.com/remora-hbase/remora/bench/gohbase

go 1.27.0

replace github.com/remora-hbase/remora => ../..

require (
	github.com/remora-hbase/remora v0.0.0-00010101000000-000000000000
	github.com/tsuna/gohbase v0.0.0-20201125011725-348991136365
	golang.org/x/sync v0.25.0
)

require (
	github.com/go-zookeeper/zk v1.0.4 // indirect
	github.com/gofrs/flock v0.13.2 // indirect
	github.com/golang/protobuf v1.5.4 // indirect
	github.com/golang/snappy v1.0.0 // indirect
	github.com/klauspost/compress v1.21.1 // indirect
	github.com/sirupsen/logrus v1.10.3 // indirect
	github.com/tidwall/btree v1.8.2 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/time v0.16.0 // indirect
	google.golang.org/protobuf v1.36.12 // indirect
	modernc.org/b v1.2.0 // indirect
)
