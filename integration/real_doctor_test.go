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

func TestDoctorFindsFaultsInMeta(t *testing.T) {
	table, meta := createTable(t, "g", "p"), connect(t).Table("hbase:meta")
	region, err := newAdmin(t).RegionOf(t.Context(), table, "h")
	must(t, err)
	row, err := meta.Get(t.Context(), region.Name)
	must(t, err)
	defer func() { must(t, meta.Put(context.Background(), region.Name, row.Values())) }()

	// No resolver is asked about a name like this.
	must(t, meta.Put(t.Context(), region.Name, values("info:server=rs..internal:16020")))
	_, trouble := diagnosis(t, table)
	says(t, trouble, "region server rs..internal:16020: it advertises the name rs..internal, which this machine cannot resolve")

	if atLeast("2.0") {
		must(t, meta.Put(t.Context(), region.Name, values("info:state=OPENING")))
		_, trouble = diagnosis(t, table)
		says(t, trouble, "region "+region.EncodedName+" of "+table+" is not open")
	}

	must(t, meta.Delete(t.Context(), region.Name))
	steps, trouble := diagnosis(t, "")
	says(t, trouble, table+" has a hole from 'g' to 'p'", "fixMeta")
	says(t, steps, "clock,read,")
}
