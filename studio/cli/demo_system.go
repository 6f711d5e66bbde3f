package cli

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/otflash/flash/engine/change/business"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/studio/daemon"
)

const demoSystem = "returns"

// demoRefunds picks, in each language of the sample, the returned orders that its business system starts with.
var demoRefunds = map[string]business.ImportRequest{
	"en": {Table: "sales", Where: "status = 'returned' AND currency = 'CNY' AND order_no < 'SO10100'"},
	"zh": {
		Table: "电商销售数据", Where: "订单状态 = '已退货' AND 币种 = 'CNY' AND 订单编号 < 'SO10100'",
		Columns: map[string]string{"order_no": "订单编号", "amount": "销售金额"},
	},
}

// publishReturns publishes the sample's system and gives admin its roles, unless it is in use already.
func (a *app) publishReturns(ctx context.Context, language, ontology string) error {
	systems, err := ask(ctx, a, daemon.Systems, daemon.None{})
	isInUse := func(s business.Summary) bool { return s.SystemID == demoSystem && s.Records > 0 }
	if err != nil || slices.ContainsFunc(systems, isInUse) {
		return err
	}
	system, err := a.publishSystem(ctx, filepath.Join(a.root(), "systems", demoSystem+".yaml"))
	if err != nil {
		return err
	}
	for _, role := range system.Roles {
		held := access.Permission{User: access.AdminName, System: demoSystem, Role: role}
		if _, err := ask(ctx, a, daemon.Allow, held); err != nil {
			return err
		}
	}
	refunds := daemon.RecordImport{
		Actor: daemon.Actor{User: access.AdminName, Ontology: ontology}, ImportRequest: demoRefunds[language],
	}
	refunds.SystemID, refunds.State = demoSystem, "requested"
	_, err = ask(ctx, a, daemon.ImportRecords, refunds)
	return err
}
