"""Every row of a mix file is used, or the file is refused with its line."""

from random import Random

import pytest

from host import InputError
from host.studies.mix_file import read_mix


@pytest.fixture
def read(tmp_path):
    def packets(text):
        (tmp_path / "mix.csv").write_bytes(text.encode())
        return read_mix(tmp_path / "mix.csv").packets

    return packets


@pytest.mark.parametrize(
    "text",
    [
        "40,7\n1500,1.5",
        "\ufeffBytes;Count\r\n40;7\r\n;\r\n1500;1,5\r\n",
        'Office traffic, 2024\n\n"Packet size (bytes)"\t"Share"\n40\t7%\n1500.0\t1.5%\n',
        "count,note,size\n3,acks,40\n1.5,full,1500\n4,more acks,40\n",
        "# a comment\nMy mix\n 40 , 7 ,\n1500,1.5,\n",
        "# of packets,bytes\n7,40\n1.5,1500\n",
        "#count\tsize\n7\t40\n# the rest\n1.5\t1500\n",
        "# weight length\n7 40\n1.5 1500\n",
        "# of packets bytes\n7 40\n1.5 1500\n",
        "count  packet size (bits)\n7  320\n1.5  12000\n",
        "count size (bits)\n7 320\n1.5 12000\n",
        "Our office in March\n  40   7\n1500 1,5\n",
        "#,Sizes,Frequencies\n1,40,7\n2,1500,1.5\n",
        "name;bytes;count\nack;40;7\nbulk, or video;1\u00a0500;1,5\nTotal;;8,5\n",
        "name,bytes,count\n#1,40,7\n#2,1500,1.5\n",
        "size,unit,count\n40,bytes,7\n1500,B,1.5\n",
        "packet,PacketSize,NumPackets\nack,40,7\nbulk,1500,1.5\n",
        "size,count\nbits,packets\n320,7\n12000,1.5\n",
        '"Size\n(bits)",Count\n320,7\n12000,1.5\n',
        "size_kib,count\n0.0390625,7\n1.46484375,1.5\n",
        "size,% of bytes,packets,percent,total bytes\n40,11,7,82,280\n1500,89,1.5,18,2250\n",
        "| Bytes | Count |\n|---|--:|\n| 40 | 7 |\n| 1500 | 1.5 |\n",
        "# From the uplink\n40,7\n1500,1.5\n",
    ],
)
def test_a_mix_is_read_as_people_write_it(read, text):
    assert read(text) == ((40, 7), (1500, 1.5))


@pytest.mark.parametrize(
    "text",
    [
        "40\n40\n576",
        "Sizes, 2024\nbytes\n40\n576\n40",
        "name,length\na,40\nb,40\nc,576",
        "# bits\n320\n320\n4608",
    ],
)
def test_without_counts_each_row_is_one_packet(read, text):
    assert read(text) == ((40, 2), (576, 1))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "no headings"),
        ("bytes,count\n", "no packets"),
        ("ack,40,7\nbulk,1500,1.5\n", "no headings"),
        ("size,unit\n320,bits\n", "line 2: name the unit"),
        ("bytes,time (s)\n40,3\n", "cannot tell what 'time"),
        ("bytes,count\n40 B,7\n", "line 2.*not a number"),
        ("bytes," + "x," * 100 + "\n40\n", "100 columns"),
        ("bytes,count\n40,many\n", "line 2: 'many' is not a number"),
        ("bytes,count\nforty,many\n576,4\n", "line 2: 'many' is not a number"),
        ("bytes,count\n40\n", "line 2: '' is not a number"),
        ("bytes,count\n-40,1\n", "from 0 up"),
        ('bytes,count\n"1,500",1\n', "thousands"),
        ("bytes;count\n40;1.500\n", "thousands"),
        ("9,000\n", "thousands"),
        ("bytes,count\n1,500,1\n", "line 2: there are more cells"),
        ("bytes,count\n40.5,1\n", "whole bytes"),
        ("size in bits,count\n321,1\n", "whole bytes"),
        ("size (kB),count\n2,1\n", "line 1: cannot tell what .size .kB"),
        ("length (32-bit words),count\n10,1\n", "line 1: cannot tell"),
        ("# all sizes in bits\nsize,count\n320,1\n", "line 1: name the unit"),
        ("Sizes (bits)\n320,1\n", "line 2: there are more cells"),
        ("a,b\n40,1\n", "line 1: cannot tell"),
        ("# count, then the other\n7,40\n", "line 1: cannot tell"),
        ("# columns: count and size\n7,40\n", "line 1: cannot tell"),
        ("# Anzahl,Länge\n7,40\n", "line 1: cannot tell"),
        ("#,bytes\n1,40\n2,576\n", "line 1: cannot tell"),
        ("size,cumulative %\n40,58\n576,100\n", "line 1: cannot tell"),
        ("size,share of bytes\n40,58\n576,42\n", "line 1: cannot tell"),
        ("0-63,58\n576,4\n", "line 1"),
        ("64;58\n576,4\n1500,1\n", "line 1"),
        ("n/a\n576\n", "line 1"),
        ("name,bytes,count\n# old,40,7\nweb,576,4\n", "line 2: is this a comment"),
        ("name,bytes,count\nack,40,7\nTotal,40,7\nweb,576,4\n", "line 3: this sums up"),
        ("40,70%\n576,0.3\n", "line 2: some counts are percentages"),
        ("# Office\nbytes,count\n#DIV/0!,7\n576,4\n", "line 3.*not a number"),
        ("#N/A,7\n576,4\n", "line 1: cannot tell"),
        ("576,4\n####,7\n", "line 2.*not a number"),
        ("40,0\n", "not all of them 0"),
        ("99999999,1\n", "a packet has"),
    ],
)
def test_a_doubtful_mix_is_refused(read, text, complaint):
    with pytest.raises(InputError, match=complaint):
        read(text)


@pytest.mark.parametrize("separator", ",;\t ")
def test_a_spoilt_row_never_vanishes(read, separator):
    chance = Random(separator)
    for _ in range(200):
        rows = [[str(size), str(chance.randrange(1, 99))] for size in (40, 576, 1500)]
        row, junk = chance.choice(rows), chance.choice(["", "x", "n/a", "~5", "5x", "x5", "1-2"])
        for column in chance.choice([[0], [1], [0, 1]][: 2 + bool(junk)]):
            row[column] = junk
        lines = [["bytes", "count"]] * chance.randrange(2) + rows

        with pytest.raises(InputError, match="line"):
            read("\n".join(map(separator.join, lines)))
