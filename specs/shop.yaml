format: 1
title: The corner shop
description: A class that keeps a shop's stock, two functions that read and write its files, and a small search.
file: shop.py
reference: ../reference/shop.py
starter: ../reference/starters/shop.py
limits: {seconds: 0.5}

tasks:
  - id: stock
    title: Keep the stock
    description: |
      Write a class `Stock`, which starts empty. How it stores its items is up to you. `number` is always 1 or more.

      - `add(name, number)` puts that many of an item on the shelf.
      - `sell(name, number)` takes that many off. If there are too few, it changes nothing, and raises `ValueError`
        with a message such as `not enough tea`.
      - `count(name)` returns how many there are, which is 0 for an item that the shop has never had.
      - `names()` returns a list of the items of which there is at least one, in alphabetical order.
    marks: 4
    # The cases use only these methods, so any choice of fields passes.
    cases:
      - id: starts empty
        code: |
          stock = Stock()
          stock.count("tea"), stock.names()
        returns: (0, [])
      - id: two deliveries
        code: |
          stock = Stock()
          stock.add("tea", 5)
          stock.add("tea", 2)
          stock.count("tea")
        returns: 7
      - id: a sale
        code: |
          stock = Stock()
          stock.add("tea", 5)
          stock.sell("tea", 4)
          stock.count("tea"), stock.names()
        returns: (1, ['tea'])
      - id: sold out
        code: |
          stock = Stock()
          stock.add("tea", 2)
          stock.sell("tea", 2)
          stock.names()
        returns: []
        hint: The last one may be sold. After that, the item is not in stock.
      - id: too few
        code: |
          stock = Stock()
          stock.add("tea", 2)
          stock.sell("tea", 3)
        raises: ValueError
        message: not enough tea
      - id: a refused sale
        code: |
          stock = Stock()
          stock.add("tea", 2)
          try:
              stock.sell("tea", 3)
          except ValueError:
              pass
          stock.count("tea")
        returns: 2
        hint: Check that there are enough before you change anything.
      - id: two shops
        code: |
          north, south = Stock(), Stock()
          north.add("tea", 5)
          north.count("tea"), south.count("tea")
        returns: (5, 0)
      - id: several items
        code: |
          stock = Stock()
          stock.add("tea", 1)
          stock.add("jam", 3)
          stock.add("rice", 2)
          stock.names()
        returns: ['jam', 'rice', 'tea']
      - id: never stocked
        code: Stock().sell("flour", 1)
        raises: ValueError
        message: not enough flour
        hidden: true
      - id: restocked
        code: |
          stock = Stock()
          stock.add("soap", 3)
          stock.sell("soap", 3)
          stock.add("soap", 6)
          stock.count("soap"), stock.names()
        returns: (6, ['soap'])
        hidden: true

  - function: read_deliveries
    title: Read the deliveries
    description: |
      Each line of a deliveries file has a name, a comma and a whole number, as in `oat milk,8`, or else is blank.
      Write `read_deliveries(path)`, which returns a dict from each name to the total that was delivered.
    marks: 2
    cases:
      - id: three items
        call: read_deliveries("monday.txt")
        files: [../reference/shop_data/monday.txt]
        returns: {'tea': 12, 'rice': 5, 'oat milk': 8}
      - id: a blank line and a repeat
        call: read_deliveries("tuesday.txt")
        files: [../reference/shop_data/tuesday.txt]
        returns: {'tea': 15, 'rice': 5}
      # A file that only a hidden case names stays out of the students' bundle.
      - id: no final line ending
        call: read_deliveries("friday.txt")
        files: [../reference/shop_data/friday.txt]
        returns: {'jam': 4, 'soap': 25}
        hidden: true
        weight: 2

  - function: write_order
    title: Write the order
    description: |
      `counts` is a dict from each name to how many the shop has. Write `write_order(counts, target, path)`, which
      writes a line such as `tea,3` for each item that is below `target`, with how many it is short. The lines are in
      alphabetical order, and replace whatever the file held. Leave `counts` as it is.
    marks: 2
    arguments: {counts: unchanged}
    result: ignored
    writes: [order.txt]
    cases:
      - id: two are short
        call: |
          write_order({"tea": 7, "rice": 12, "jam": 0}, 10, "order.txt")
      - id: just enough
        call: |
          write_order({"jam": 4, "tea": 5}, 5, "order.txt")
        hint: An item that is exactly on target is not ordered.
      - id: an old order
        call: |
          write_order({"rice": 1}, 3, "order.txt")
        files: {order.txt: ../reference/shop_data/old_order.txt}
        hint: The file is already there, and its old lines must go.
      - id: nothing is short
        call: |
          write_order({"soap": 9}, 2, "order.txt")
        hidden: true

  - function: spend_voucher
    title: Spend a voucher
    description: |
      `prices` is a dict from each name to its price in pence. Write `spend_voucher(prices, value)`, which returns a
      tuple of two different names whose prices add up to exactly `value`, or `None` if there are none. Any such pair
      is right, in either order. Leave `prices` as it is.

      For example, `spend_voucher({"tea": 120, "jam": 200, "rice": 90}, 210)` may return `('tea', 'rice')`.
    marks: 2
    arguments: {prices: unchanged}
    check: spends_it_all
    cases:
      - id: one pair
        call: |
          spend_voucher({"tea": 120, "jam": 200, "rice": 90}, 210)
      - id: two pairs
        call: |
          spend_voucher({"tea": 100, "jam": 200, "rice": 50, "soap": 250}, 300)
      - id: half the value
        call: |
          spend_voucher({"tea": 100, "jam": 150}, 200)
      - id: generated prices
        generate:
          prices: dictionaries(sampled_from(["jam", "rice", "soap", "tea"]), integers(1, 5))
          value: integers(2, 10)
        count: 60
        hidden: true

examples:
  ../submissions/shop/s01: 10
  ../submissions/shop/s02: 10  # A notebook.
  ../submissions/shop/s03: 10  # Three modules.
  # Every case starts afresh, so only the one with two shops shows it: 9 of 10.
  ../submissions/shop/shares_one_dict: {stock: 3.6, read_deliveries: 2, write_order: 2, spend_voucher: 2}
  # Leaves a count of -1 behind a refused sale: 9 of 10.
  ../submissions/shop/sells_before_checking: {stock: 3.6, read_deliveries: 2, write_order: 2, spend_voucher: 2}
  # Reads the last line's 25 as 2, which only the hidden case shows: 2 of 4.
  ../submissions/shop/cuts_last_character: {stock: 4, read_deliveries: 1, write_order: 2, spend_voucher: 2}
  # Right unless the file is already there: 3 of 4.
  ../submissions/shop/appends_to_the_order: {stock: 4, read_deliveries: 2, write_order: 1.5, spend_voucher: 2}
  # Wrong where one item costs half of the value: 2 of 4.
  ../submissions/shop/same_item_twice: {stock: 4, read_deliveries: 2, write_order: 2, spend_voucher: 1}
