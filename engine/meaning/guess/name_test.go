package guess

import (
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

func TestNamesAreSplitAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"customer_id": "customer id", "CustomerId": "customer id", "CustomerID": "customer id",
		"CUSTOMERID": "customer id", "Customer IDs": "customer id", "custkey": "customer key", "ＣｕｓｔＩＤ": "customer id",
		"SKUCode": "sku code", "Order #": "order number", "orderdetails": "order detail", "address2": "address",
		"categories": "category", "statuses": "status", "people": "person", "Weight (kg)": "weight",
		"Growth (%)": "growth percent", "unpaid": "unpaid", "turkey": "turkey", "airline": "airline",
		"Größe": "größe", "订单编号": "订单 编号", "客户ID": "客户 id", "毛利率": "毛 利 率", "2024": "",
	} {
		var words []string
		for _, w := range split(text) {
			words = append(words, w.text)
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("%s is split as %q, want %q", text, got, want)
		}
	}
}

func TestEveryListedWordCanBeFound(t *testing.T) {
	var file struct{ Lists map[string]string }
	if _, err := toml.Decode(wordsFile, &file); err != nil || len(file.Lists) != len(kindsByList) {
		t.Fatalf("%d lists for %d kinds: %v", len(file.Lists), len(kindsByList), err)
	}
	for list, words := range file.Lists {
		for text := range strings.FieldsSeq(words) {
			if found := split(text); len(found) != 1 || !found[0].is(kindsByList[list]) {
				t.Errorf("%s of the list %s is read as %v", text, list, found)
			}
		}
	}
}
