package extract

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// pairs reads characters that each stand before their replacement.
func pairs(text string) map[rune]rune {
	table := map[rune]rune{}
	for pair := range strings.FieldsSeq(text) {
		both := []rune(pair)
		table[both[0]] = both[1]
	}
	return table
}

// radicals holds the ideographs of those radicals that Unicode's normal forms leave as they are.
var radicals = pairs(`⺁厂 ⺇几 ⺌小 ⺎兀 ⺏尣 ⺐尢 ⺒巳 ⺓幺 ⺔彑 ⺕彐 ⺖忄 ⺘扌 ⺙攵 ⺛旡 ⺜日 ⺝月 ⺞歺 ⺠民 ⺡氵
	⺢氺 ⺣灬 ⺤爫 ⺦丬 ⺨犭 ⺩王 ⺫罒 ⺭礻 ⺯糹 ⺰纟 ⺹耂 ⺺肀 ⺼肉 ⺽臼 ⺾艹 ⻁虎 ⻂衤 ⻃覀 ⻄西 ⻅见 ⻆角 ⻈讠
	⻉贝 ⻊足 ⻋车 ⻌辶 ⻏阝 ⻐钅 ⻑長 ⻒镸 ⻓长 ⻔门 ⻖阝 ⻗雨 ⻘青 ⻙韦 ⻚页 ⻛风 ⻜飞 ⻝食 ⻟飠 ⻠饣 ⻢马 ⻣骨
	⻤鬼 ⻥鱼 ⻦鸟 ⻧卤 ⻨麦 ⻩黄 ⻪黾 ⻫斉 ⻬齐 ⻭歯 ⻮齿 ⻯竜 ⻰龙 ⻱龜 ⻲亀`)

// symbols holds what the Symbol font draws in the places of Latin-1, where that differs.
var symbols = pairs(`-− £≤ ³≥ ´× ¸÷ ¹≠ »≈ ¥∞ ·• ®→ ¬← Ö√ å∑ aα bβ cχ dδ eε fφ gγ hη iι kκ lλ mμ nν pπ qθ rρ sσ
	tτ uυ wω xξ yψ zζ DΔ FΦ GΓ LΛ PΠ QΘ SΣ WΩ XΞ YΨ`)

// symbolOffset is where fonts of symbols keep Latin-1's places, among the private characters.
const symbolOffset = 0xF000

// fromSymbolFont returns the character that a font of symbols draws for a code. Pictures become bullets.
func fromSymbolFont(font string, code rune) string {
	code &= 0xFF
	switch {
	case code == ' ':
		return " "
	case strings.Contains(font, "Wingdings") && (code == 0xFC || code == 0xFE):
		return "☑"
	case !strings.Contains(strings.ToLower(font), "symbol"):
		return bullet
	case symbols[code] != 0:
		return string(symbols[code])
	}
	return string(code)
}

// withSymbols gives the characters that a font draws for a text. Symbol draws the m of 5 mg as μ.
func withSymbols(text, font string) string {
	isSymbol := strings.EqualFold(font, "Symbol")
	if !isSymbol && !strings.ContainsFunc(text, isSymbolCode) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case isSymbol && symbols[r] != 0:
			out.WriteRune(symbols[r])
		case isSymbolCode(r):
			out.WriteString(fromSymbolFont(font, r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isSymbolCode(r rune) bool { return r >= symbolOffset+' ' && r <= symbolOffset+0xFF }

// usualForm gives the character that people type, for one that a font shares a shape with.
func usualForm(r rune) string {
	isRadical := r >= 0x2E80 && r <= 0x2FDF
	isVariant := r >= 0xF900 && r <= 0xFDFF || r >= 0xFE70 && r <= 0xFEFC // of ideographs, ligatures and Arabic
	switch {
	case isRadical && radicals[r] != 0:
		return string(radicals[r])
	case isRadical || isVariant:
		return norm.NFKC.String(string(r))
	}
	return string(r)
}
