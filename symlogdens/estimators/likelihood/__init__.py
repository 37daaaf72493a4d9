"""The default fit of one column: terms of the rational family, chosen by penalised likelihood."""
