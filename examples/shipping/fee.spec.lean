-- models: fee
def fee (grams : Nat) : Nat := if grams = 0 then 0 else min (300 + grams / 10) 2000

theorem nothing_is_free : fee 0 = 0 := rfl

theorem capped (grams : Nat) : fee grams ≤ 2000 := by
  unfold fee
  split <;> omega

theorem heavier_costs_no_less (a b : Nat) (h : a ≤ b) : fee a ≤ fee b := by
  unfold fee
  split <;> split <;> omega
