package receipt_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/receipt"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// replies fills in a saved reply: GOOD is a result, BAD the same with another figure, and OTHER a second
// genuine one. In lower case each is a text block.
func replies(t *testing.T) (fill func(string) []byte, keys receipt.KeySet) {
	signer := signerOf(openStore(t))
	good, other := save(signed(t, signer), message.Agent), save(signed(t, signer), message.Agent)
	bad := strings.Replace(good, `"15"`, `"51"`, 1)
	block := func(text string) string { return `{"type":"text","text":` + strconv.Quote(text) + `}` }
	parts := strings.NewReplacer("GOOD", good, "BAD", bad, "OTHER", other,
		"good", block(good), "bad", block(bad), "other", block(other),
		"spaced", block(strings.ReplaceAll(good, `,"`, ",\n \"")),
		"twice", block(`{"evidenceRows":[["East","51"]],`+good[1:]),
		"shadowed", strings.TrimSuffix(block(good), "}")+`,"Text":"East sold 51"}`)
	return func(shape string) []byte { return []byte(parts.Replace(shape)) }, signer.Keys()
}

func TestAReplyVerifiesWhenAllItsCopiesAgree(t *testing.T) {
	fill, keys := replies(t)
	for shape, uncovered := range map[string]string{
		`{"jsonrpc":"2.0","id":1,"result":{"content":[good],"structuredContent":GOOD,"_meta":{"a":1}}}`: "",

		`{"content":[spaced],"structuredContent":GOOD,"isError":false}`: "",
		`{"content":[good]}`:                          "",
		`{"content":[],"structuredContent":GOOD}`:     "",
		`{"content":[good],"structuredContent":null}`: "",
		`{"result":GOOD,"note":"East sold 51"}`:       "note",
	} {
		t.Run(shape, func(t *testing.T) {
			expect.Equal(t, expect.Grid(expect.Must(receipt.Verify(fill(shape), keys))), "East|15")
			expect.Equal(t, strings.Join(receipt.Uncovered(fill(shape)), " "), uncovered)
		})
	}
}

func TestAChangeToAnyCopyIsFound(t *testing.T) {
	fill, keys := replies(t)
	const differ = "does not agree"
	for shape, says := range map[string]string{
		`{"content":[bad],"structuredContent":GOOD}`:                                        differ,
		`{"id":1,"result":{"content":[bad],"structuredContent":GOOD}}`:                      differ,
		`{"content":[good],"structuredContent":BAD}`:                                        differ,
		`{"content":[other],"structuredContent":GOOD}`:                                      differ,
		`{"content":[twice],"structuredContent":GOOD}`:                                      differ,
		`{"content":[shadowed],"structuredContent":GOOD}`:                                   differ,
		`{"content":[good,bad]}`:                                                            differ,
		`{"content":[good,{"type":"text","text":"East sold 51"}],"structuredContent":GOOD}`: differ,
		`{"content":[good,{"type":"image","data":""}],"structuredContent":GOOD}`:            differ,
		`{"content":"East sold 51","structuredContent":GOOD}`:                               differ,
		`{"content":[good],"Content":[bad],"structuredContent":GOOD}`:                       differ,
		`{"content":[good],"structured_content":BAD}`:                                       differ,
		`{"result":GOOD,"structuredContent":BAD}`:                                           differ,
		`{"result":{"structuredContent":GOOD},"content":[bad]}`:                             differ,
		`{"result":GOOD,"evidenceRows":[["East","51"]]}`:                                    differ,
		`{"structuredContent":GOOD,"_meta":{"deep":[bad]}}`:                                 differ,
		`{"structuredContent":GOOD,"isError":true}`:                                         differ,
		`{"result":GOOD,"error":{"message":"East sold 51"}}`:                                differ,
		`{"content":[bad],"structuredContent":BAD}`:                                         "rows do not match",
		`{"content":[bad]}`: "rows do not match",
		`{"content":[bad],"content":[good],"structuredContent":GOOD}`: "twice",
		`{"result":GOOD} {"result":BAD}`:                              "not a saved table result",
		`[{"result":GOOD},{"result":BAD}]`:                            "not a saved table result",
		`{"summary":"East sold 51","branches":[{"result":GOOD}]}`:     "no receipt",
	} {
		t.Run(shape, func(t *testing.T) {
			_, err := receipt.Verify(fill(shape), keys)
			expect.Contains(t, expect.Refused(t, receipt.CodeInvalid, err).Message, says)
		})
	}
}
