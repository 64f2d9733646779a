//go:build unix

package realhbase

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
)

// OpenScanners returns the number of scanners that the region servers hold.
// The figure is about a second old.
func (c *Cluster) OpenScanners(ctx context.Context) (int, error) {
	total := 0
	for _, d := range c.RegionServers {
		n, err := d.openScanners(ctx)
		if err != nil {
			return 0, fmt.Errorf("counters of %s: %w", d.Name, err)
		}
		total += n
	}
	return total, nil
}

func (d *Daemon) openScanners(ctx context.Context) (int, error) {
	url := "http://" + d.InfoAddr() + "/jmx?qry=Hadoop:service=HBase,name=RegionServer,sub=Server"
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, err
	}
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	var jmx struct {
		Beans []struct{ ActiveScanners *int }
	}
	if err := json.NewDecoder(resp.Body).Decode(&jmx); err != nil {
		return 0, err
	}
	if len(jmx.Beans) != 1 || jmx.Beans[0].ActiveScanners == nil {
		return 0, fmt.Errorf("%s has no activeScanners", url)
	}
	return *jmx.Beans[0].ActiveScanners, nil
}

// InfoAddr returns the address of a region server's HTTP status port.
func (d *Daemon) InfoAddr() string { return fmt.Sprint(loopback, ":", d.infoPort) }
