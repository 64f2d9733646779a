package hbase

import "time"

// A Region is a range of a table's rows, as hbase:meta last recorded it.
type Region struct {
	Table string
	// Name is the full name, and EncodedName its hash, which logs and the
	// master's web pages show.
	Name, EncodedName string
	// ID is the time at which the region was made, in Unix milliseconds.
	ID int64
	// Start is the first key, and End the first after the region. Empty is
	// unbounded.
	Start, End string
	// Server is the host and port that holds the region. It is empty unless the
	// region is open.
	Server string
}

// Contains reports whether a key belongs to the region.
func (r Region) Contains(key string) bool { return r.Start <= key && (r.End == "" || key < r.End) }

// A ClusterStatus is what the master knows of its cluster. Servers are named by
// host and port.
type ClusterStatus struct {
	ID, Version   string
	Master        string
	BackupMasters []string
	// Servers are the live region servers, in order of address.
	Servers     []ServerStatus
	DeadServers []string
	// RegionsInTransition are the encoded names of regions being opened or closed.
	RegionsInTransition []string
	BalancerOn          bool
	// RegionLoads has each open region's last report, by its full name.
	RegionLoads map[string]RegionLoad
}

// A RegionLoad is how much a region holds, and how much it has been used.
type RegionLoad struct {
	// FileMB is the size of its files, and MemoryMB that of the writes not yet in
	// them. Servers report whole mebibytes.
	FileMB, MemoryMB int64
	// Reads and Writes count rows, since the region opened on its present server.
	Reads, Writes int64
}

// A ServerStatus is a region server's last report, which is a few seconds old.
type ServerStatus struct {
	Addr string
	// StartCode tells one process at an address from the next.
	StartCode             int64
	Regions               int
	RequestsPerSecond     int64
	UsedHeapMB, MaxHeapMB int
	// Reported is when it made the report, by its own clock.
	Reported time.Time
}
