package cli

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/internal/siteconf"
	"github.com/remora-hbase/remora/internal/timeline"
)

func (a *app) timeoutsCommand() *cobra.Command {
	var (
		client string
		sets   []string
	)
	cmd := &cobra.Command{
		Use:   "timeouts",
		Short: "Show how long a get, a put and a scan can take",
		Long: `Show how long a get, a put and a scan's wait for one page can take, under a
configuration, and name its traps. It needs no cluster.`,
		Example: "  remora timeouts --site hbase-site.xml --client java-2 --set hbase.rpc.timeout=2000",
		Args:    takes,
		RunE: func(cmd *cobra.Command, _ []string) error {
			overrides := map[string]string{}
			for _, set := range sets {
				key, value, _ := strings.Cut(set, "=")
				if overrides[strings.TrimSpace(key)] = value; value == "" {
					return fmt.Errorf("--set %q is not KEY=VALUE", set)
				}
			}
			report, err := a.timeline(cmd, strings.ToLower(client), overrides)
			if err != nil {
				return err
			}
			a.started = true
			return a.printTimeline(report)
		},
	}
	cmd.Flags().StringVar(&client, "client", "remora", "the `CLIENT`: remora, java-0.96, java-1 or java-2")
	cmd.Flags().StringArrayVar(&sets, "set", nil, "override one setting, as `KEY=VALUE`; can be repeated")
	return cmd
}

func (a *app) timeline(cmd *cobra.Command, client string, overrides map[string]string) (*timeline.Report, error) {
	site, err := siteconf.Find(a.site)
	if err != nil {
		return nil, err
	}
	if client == "remora" {
		return a.remoraTimeline(cmd, site.Path, overrides)
	}
	for _, release := range []timeline.Release{timeline.Java096, timeline.Java1, timeline.Java2} {
		if client == release.String() {
			if cmd.Flags().Changed("timeout") {
				overrides["hbase.client.operation.timeout"] = fmt.Sprint(a.timeout.Milliseconds())
			}
			return javaTimeline(release, site, overrides)
		}
	}
	return nil, fmt.Errorf("--client %q is not remora, java-0.96, java-1 or java-2", client)
}

func (a *app) remoraTimeline(cmd *cobra.Command, site string, overrides map[string]string) (*timeline.Report, error) {
	if len(overrides) > 0 {
		address, rawQuery, _ := strings.Cut(cmp.Or(a.url, os.Getenv("REMORA_URL")), "?")
		query, err := url.ParseQuery(rawQuery)
		if err != nil {
			return nil, err
		}
		for key, value := range overrides {
			query.Set(key, value)
		}
		a.url = address + "?" + query.Encode()
	}
	cfg, err := a.config(cmd)
	if err != nil {
		return nil, err
	}
	report := timeline.Remora(cfg)
	if site == "" {
		return report, nil
	}
	ignored, err := remora.IgnoredKeys(site)
	if len(ignored) > 0 {
		report.Findings = append(report.Findings, timeline.Finding{ID: "ignored-keys", Text: "Remora ignores " + strings.Join(ignored, ", ") + "."})
	}
	return report, err
}

func javaTimeline(release timeline.Release, site *siteconf.Site, overrides map[string]string) (*timeline.Report, error) {
	unread := maps.Clone(overrides)
	report, err := timeline.Java(release, func(key string) (string, error) {
		if delete(unread, key); overrides[key] != "" {
			return overrides[key], nil
		}
		return site.Get(key)
	})
	if err == nil && len(unread) > 0 {
		report.Findings = append(report.Findings, timeline.Finding{
			ID: "ignored-keys", Text: fmt.Sprintf("These have no effect on %s here: %s.", release, strings.Join(slices.Sorted(maps.Keys(unread)), ", ")),
		})
	}
	return report, err
}
