//go:build realhbase

package integration

import (
	"context"
	"testing"
)

func TestDoctorNamesZooKeepersPortAndAWebPort(t *testing.T) {
	_, trouble := diagnosis(t, "--url hbase+rpc://"+cluster.ZooKeeper.Addr())
	says(t, trouble, "speaks ZooKeeper", "use "+clusterURL())
	if atLeast("2.0") {
		_, trouble = diagnosis(t, "--url "+cluster.RegionServers[0].InfoAddr())
		says(t, trouble, "speaks HTTP")
	}
}

func TestDoctorFindsAHoleInMeta(t *testing.T) {
	table, meta := createTable(t, "g", "p"), connect(t).Table("hbase:meta")
	region, err := newAdmin(t).RegionOf(t.Context(), table, "h")
	must(t, err)
	row, err := meta.Get(t.Context(), region.Name)
	must(t, err)
	must(t, meta.Delete(t.Context(), region.Name))
	defer func() { must(t, meta.Put(context.Background(), region.Name, row.Values())) }()
	for _, args := range []string{table, ""} {
		steps, trouble := diagnosis(t, args)
		says(t, trouble, table+" has a hole from 'g' to 'p'", "fixMeta")
		says(t, steps, "clock,read,")
	}
}

func TestDoctorFindsARegionThatIsNotOpen(t *testing.T) {
	needs(t, "2.0", "a region that stays unassigned")
	table := createTable(t, "g")
	region, err := newAdmin(t).RegionOf(t.Context(), table, "h")
	must(t, err)
	java(t, "unassign", region.EncodedName)
	defer java(t, "assign", region.EncodedName)
	_, trouble := diagnosis(t, table)
	says(t, trouble, "region "+region.EncodedName+" of "+table+" is not open")
}
