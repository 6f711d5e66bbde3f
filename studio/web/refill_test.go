package web

import (
	"net/url"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func refilled(t *testing.T, page, posted string) string {
	sent := sentForm{path: "/save", values: expect.Must(url.ParseQuery(posted)), retype: "Again"}
	filled := expect.Must(sent.refill(page))
	expect.Equal(t, strings.Contains(filled, "secret"), false)
	return strings.NewReplacer(`=""`, "", `"`, "", "/>", ">").Replace(filled)
}

func TestARefusedFormKeepsEveryKindOfChoice(t *testing.T) {
	const page = `<details><form id=f method=post action="/save?x=1"><input type=hidden name=csrf value=new>
		<input name=a value=stored><input name=a><textarea name=b>stored</textarea>
		<select name=c><option value=1 selected><option>two</select>
		<select name=d multiple><option value=1 selected><option value=2><option value=3></select>
		<input type=radio name=e value=1 checked><input type=radio name=e value=2>
		<input type=checkbox name=f checked><input type=checkbox name=g>
		<input type=password name=h autocomplete=new-password><input type=password name=i>
		</form></details><input form=f name=j>`
	const posted = "csrf=old&a=&a=second&b=%0D%0A</textarea>&c=two&d=2&d=3&e=2&g=on&h=secret&i=secret&j=outside"
	expect.Contains(t, refilled(t, page, posted),
		"<details open>", "name=csrf value=new>", "<input name=a value><input name=a value=second>",
		"<textarea name=b>\n\n&lt;/textarea&gt;</textarea>",
		"<select name=c><option value=1></option><option selected>two",
		"multiple><option value=1></option><option value=2 selected></option><option value=3 selected>",
		"name=e value=1><input type=radio name=e value=2 checked>", "name=f><input type=checkbox name=g checked>",
		"new-password required placeholder=Again>", "name=i>", "name=j value=outside>")
}

func TestOnlyTheFormThatWasSentIsRefilled(t *testing.T) {
	const (
		start = `<form method=post action=/save><input type=hidden name=of value=b>`
		rest  = `<input name=text><button name=do value=go></button></form>`
	)
	others := `<form method=post action=/other><input type=hidden name=of value=b>` + rest +
		`<form action=/save><input type=hidden name=of value=b>` + rest +
		`<form method=post action=/save><input type=hidden name=of value=a>` + rest +
		start + `<button name=do value=go></button></form>` +
		start + `<input name=text><button name=do value=stop></button></form>`
	_, last, _ := strings.Cut(refilled(t, others+"<hr>"+start+rest, "of=b&text=typed&do=go"), "<hr>")
	expect.Contains(t, last, "value=typed")
	expect.Equal(t, strings.Contains(refilled(t, others, "of=b&text=typed&do=go"), "typed"), false)
}
