package sql

import (
	"regexp"
	"strings"
)

// Where the catalog is silent, the names of columns decide whether a review has anything to check.

var wordBreak = regexp.MustCompile(`(\p{Ll})(\p{Lu})|[^\pL\pN]+`)

// nameMatcher matches names in which one of the words stands by itself, or one of the parts anywhere.
func nameMatcher(words, parts string) func(name string) bool {
	either := func(list string) string { return strings.Join(strings.Fields(list), "|") }
	pattern := regexp.MustCompile(`(^| )(` + either(words) + `)s?( |$)|` + either(parts))
	return func(name string) bool { return pattern.MatchString(spaced(name)) }
}

// spaced writes unitPrice and UNIT_PRICE as "unit price".
func spaced(name string) string {
	return strings.TrimSpace(strings.ToLower(wordBreak.ReplaceAllString(name, "$1 $2")))
}

const currencyWords = "currency|currencycode|ccy|币种|货币|币别|幣別|幣種|貨幣|通貨|währung|valuta|devise|moneda|moeda|العملة"

var currencyName = regexp.MustCompile(`(` + currencyWords + `) ?(code|id|iso|name|key|代码|名称|类型)?$`)

// isCurrencyName matches "currency", "PaymentCurrencyCode" and "结算币种", but not "currency_rate".
func isCurrencyName(name string) bool { return currencyName.MatchString(spaced(name)) }

// currencyQualifier returns what stands before the word for a currency: "fee" of fee_currency_code.
func currencyQualifier(name string) string {
	return strings.TrimSpace(currencyName.ReplaceAllString(spaced(name), ""))
}

var (
	// isBaseName matches the qualifier of a currency that amounts are converted to.
	isBaseName = nameMatcher(`base home reporting functional company ledger target to`, `本位 记账 目标`)
	// isPeriodName matches a column that says when, without being a date.
	isPeriodName = nameMatcher(`year yr fy quarter qtr month week day date period`, `年 月 季度 周 日期 期间`)
	// isMeanName matches what is a mean or a ratio by its name. A price or a score is not, and is often added up.
	isMeanName = nameMatcher(`avg average mean median per pct percent percentage rate ratio`, `均 百分比 占比 比例 率`)
	// isPlaceName matches a place on a scale, and isBalanceName what adds up over things at one moment.
	isPlaceName = nameMatcher(
		`latitude longitude lat lon lng altitude elevation rank ranking percentile`, `经度 纬度 海拔 排名 名次`)
	isBalanceName = nameMatcher(`stock inventory hand headcount population`, `bal($|ance) 余额 结余 结存 库存 人口`)
	isRunningName = nameMatcher(`cum cumulative running ytd mtd qtd`, `累计 期末 期初`)
	// isExchangeRateName matches what turns an amount into another currency.
	isExchangeRateName = nameMatcher(`fx exchange conversion to.(usd|eur|cny|gbp|jpy|base)`,
		`^rate$ currency.rate (usd|eur|cny|gbp|jpy).rate 汇率 匯率 kurs`)
	// isFactorName matches what a number can be divided by and still add up.
	isFactorName = nameMatcher(`fx rate factor price size per speed index`, `率 价 系数`)
	isMoneyName  = nameMatcher(
		`amount price cost revenue sale total fee tax salary pay payment profit balance spend income value budget`,
		`额 价 费 款 收入 成本 利润 工资`)
	// isNotMoneyName also matches an amount that names its one currency.
	isNotMoneyName = nameMatcher(
		`id no number code key qty quantity units count items rate ratio percent pct factor fx weight kg volume
		hours minutes seconds days nights age duration score rating usd eur cny rmb gbp jpy chf base`,
		`^(year|month|day)$ 数量 件数 销量 次数 人数 天数 率 占比 编号 重量 年份 评分 人民币 美元 本位币`)
)
