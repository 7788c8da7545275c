/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;
/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;
/*!50503 SET NAMES utf8mb4 */;
/*!40103 SET @OLD_TIME_ZONE=@@TIME_ZONE */;
/*!40103 SET TIME_ZONE='+00:00' */;
/*!40014 SET @OLD_UNIQUE_CHECKS=@@UNIQUE_CHECKS, UNIQUE_CHECKS=0 */;
/*!40014 SET @OLD_FOREIGN_KEY_CHECKS=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
/*!40111 SET @OLD_SQL_NOTES=@@SQL_NOTES, SQL_NOTES=0 */;
DROP TABLE IF EXISTS `api_keys`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `api_keys` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `tenant_id` bigint NOT NULL,
  `hash` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `role` varchar(16) COLLATE utf8mb4_bin NOT NULL,
  `name` varchar(200) COLLATE utf8mb4_bin DEFAULT NULL,
  `cabinet_id` bigint DEFAULT NULL,
  `created_by` bigint DEFAULT NULL,
  `created_at` bigint NOT NULL,
  `expires_at` bigint DEFAULT NULL,
  `last_used_at` bigint DEFAULT NULL,
  `version` bigint NOT NULL,
  `deleted` tinyint(1) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `hash` (`hash`),
  KEY `keys_by_tenant` (`tenant_id`,`id`),
  KEY `keys_by_cabinet` (`cabinet_id`,`role`),
  KEY `keys_by_maker` (`created_by`,`role`),
  KEY `keys_by_expiry` (`expires_at`)
) ENGINE=InnoDB AUTO_INCREMENT=8 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `api_keys` WRITE;
/*!40000 ALTER TABLE `api_keys` DISABLE KEYS */;
INSERT INTO `api_keys` VALUES (1,1,'8794c251f6940010c2698b0855a7fadaf9c3f720a635154ef17d08af00fe1cd3','admin','First admin key',NULL,NULL,1798228601805137,NULL,NULL,1,0),(2,2,'a35018ecae968f3948acd11b80eadd205d21b736cf8e0b6e06306bbd8102a560','admin','First admin key',NULL,NULL,1798228601873948,NULL,NULL,2,0),(3,1,'0a767e48ea4b846a3c7db43366068df55dd56b5c5b221112d6e0ae1e88e31d1e','staff','staff',NULL,1,1798228601885262,NULL,NULL,1,0),(4,1,'52e2b3ffab671789161214597d0b64a5a54512b78a384d278dc24b3c932715f7','viewer','viewer',NULL,1,1798228601888650,NULL,NULL,1,0),(5,1,'f884a4a58d1adcdaa173e355350f30df9e7f2ea6be2043204ec8a5911f7038ab','device','device',2,1,1798228601892375,NULL,NULL,1,0),(6,1,'05b1c3332ff04862fd3b2c284466f91384822a4f334a75f4ea5fe94f0c657c76','admin','admin',NULL,1,1798228601897665,NULL,NULL,2,1),(7,1,'47032eb1417e05b9ec11620097584100a856d3c3d2ce77b30283105de2623ed8','shopper',NULL,2,1,1798228601980878,1798229201980812,NULL,1,0);
/*!40000 ALTER TABLE `api_keys` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `cabinets`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `cabinets` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `tenant_id` bigint NOT NULL,
  `code` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `name` varchar(200) COLLATE utf8mb4_bin NOT NULL,
  `location` varchar(200) COLLATE utf8mb4_bin DEFAULT NULL,
  `search` text COLLATE utf8mb4_bin NOT NULL,
  `version` bigint NOT NULL,
  `revision` bigint NOT NULL,
  `assortment_revision` bigint NOT NULL,
  `latest_movement_at` bigint DEFAULT NULL,
  `items` bigint NOT NULL,
  `capacity` bigint NOT NULL,
  `quantity` bigint NOT NULL,
  `low_items` bigint NOT NULL,
  `empty_items` bigint NOT NULL,
  `deleted` tinyint(1) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `tenant_id` (`tenant_id`,`code`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `cabinets` WRITE;
/*!40000 ALTER TABLE `cabinets` DISABLE KEYS */;
INSERT INTO `cabinets` VALUES (1,1,'GONE','GONE',NULL,'gone\ngone',2,1,2,NULL,0,0,0,0,0,1),(2,1,'LOBBY','Café lobby','Floor 1','lobby\ncafé lobby\nfloor 1',9,2,1,1798228601970656,2,24,5,2,1,0);
/*!40000 ALTER TABLE `cabinets` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `changes`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `changes` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `seq` bigint DEFAULT NULL,
  `kind` varchar(8) COLLATE utf8mb4_bin NOT NULL,
  `tenant_id` bigint NOT NULL,
  `name` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `version` bigint NOT NULL,
  `created_at` bigint NOT NULL,
  PRIMARY KEY (`id`),
  KEY `changes_by_seq` (`seq`)
) ENGINE=InnoDB AUTO_INCREMENT=25 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `changes` WRITE;
/*!40000 ALTER TABLE `changes` DISABLE KEYS */;
INSERT INTO `changes` VALUES (1,1,'key',0,'8794c251f6940010c2698b0855a7fadaf9c3f720a635154ef17d08af00fe1cd3',1,1798228601805911),(2,1,'product',1,'COLA',1,1798228601826905),(3,1,'product',1,'OLD',1,1798228601826905),(4,1,'product',1,'绿茶-500',1,1798228601826905),(5,1,'stock',1,'GONE',1,1798228601851351),(6,1,'stock',1,'LOBBY',1,1798228601851351),(7,1,'stock',1,'GONE',2,1798228601865349),(8,1,'product',1,'OLD',2,1798228601870569),(9,1,'key',0,'a35018ecae968f3948acd11b80eadd205d21b736cf8e0b6e06306bbd8102a560',1,1798228601874345),(10,1,'key',0,'a35018ecae968f3948acd11b80eadd205d21b736cf8e0b6e06306bbd8102a560',2,1798228601881662),(11,1,'key',0,'0a767e48ea4b846a3c7db43366068df55dd56b5c5b221112d6e0ae1e88e31d1e',1,1798228601885700),(12,1,'key',0,'52e2b3ffab671789161214597d0b64a5a54512b78a384d278dc24b3c932715f7',1,1798228601888992),(13,1,'key',0,'f884a4a58d1adcdaa173e355350f30df9e7f2ea6be2043204ec8a5911f7038ab',1,1798228601892765),(14,1,'key',0,'05b1c3332ff04862fd3b2c284466f91384822a4f334a75f4ea5fe94f0c657c76',1,1798228601897989),(15,1,'key',0,'05b1c3332ff04862fd3b2c284466f91384822a4f334a75f4ea5fe94f0c657c76',2,1798228601902206),(16,1,'stock',1,'LOBBY',2,1798228601910305),(17,1,'stock',1,'LOBBY',3,1798228601919198),(18,1,'stock',1,'LOBBY',4,1798228601926841),(19,1,'stock',1,'LOBBY',5,1798228601934306),(20,1,'stock',1,'LOBBY',6,1798228601941373),(21,1,'stock',1,'LOBBY',7,1798228601950436),(22,NULL,'stock',1,'LOBBY',8,1798228601960789),(23,NULL,'stock',1,'LOBBY',9,1798228601972860),(24,NULL,'key',0,'47032eb1417e05b9ec11620097584100a856d3c3d2ce77b30283105de2623ed8',1,1798228601981867);
/*!40000 ALTER TABLE `changes` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `feed_head`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `feed_head` (
  `id` bigint NOT NULL,
  `epoch` bigint NOT NULL,
  `head` bigint NOT NULL,
  `pruned` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `feed_head` WRITE;
/*!40000 ALTER TABLE `feed_head` DISABLE KEYS */;
INSERT INTO `feed_head` VALUES (1,176989662249954,1,0);
/*!40000 ALTER TABLE `feed_head` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `instances`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `instances` (
  `id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `seen_at_secs` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `instances` WRITE;
/*!40000 ALTER TABLE `instances` DISABLE KEYS */;
INSERT INTO `instances` VALUES ('c977ff2566f444559deea6743eaa12fb',1798228601);
/*!40000 ALTER TABLE `instances` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `movement_lines`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `movement_lines` (
  `movement_id` bigint NOT NULL,
  `position` bigint NOT NULL,
  `tenant_id` bigint NOT NULL,
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `kind` varchar(8) COLLATE utf8mb4_bin NOT NULL,
  `occurred_at` bigint NOT NULL,
  `quantity` bigint NOT NULL,
  `price` bigint DEFAULT NULL,
  `balance` bigint NOT NULL,
  `superseded_at` bigint DEFAULT NULL,
  PRIMARY KEY (`movement_id`,`position`),
  KEY `lines_by_item` (`cabinet_id`,`product_id`,`kind`,`occurred_at`),
  KEY `lines_by_time` (`tenant_id`,`kind`,`occurred_at`,`cabinet_id`,`product_id`,`quantity`,`price`,`movement_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `movement_lines` WRITE;
/*!40000 ALTER TABLE `movement_lines` DISABLE KEYS */;
INSERT INTO `movement_lines` VALUES (1,0,1,2,1,'count',1772330400000000,8,NULL,8,NULL),(2,0,1,2,1,'sale',1772326800000000,1,350,8,1772330400000000),(3,0,1,2,1,'sale',1772334000000000,2,350,6,NULL),(4,0,1,2,3,'sale',1772334000000000,1,240,-1,NULL),(5,0,1,2,2,'restock',1772337600000000,4,NULL,4,NULL),(6,0,1,2,1,'waste',1772337600000000,1,NULL,5,NULL),(7,0,1,2,1,'remove',1772341200000000,3,NULL,2,NULL),(8,0,1,2,1,'void',1798228601970656,3,NULL,5,NULL);
/*!40000 ALTER TABLE `movement_lines` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `movements`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `movements` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `cabinet_id` bigint NOT NULL,
  `client_id` varchar(128) COLLATE utf8mb4_bin NOT NULL,
  `kind` varchar(8) COLLATE utf8mb4_bin NOT NULL,
  `fingerprint` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `occurred_at` bigint NOT NULL,
  `reported_at` bigint DEFAULT NULL,
  `received_at` bigint NOT NULL,
  `clock_suspect` tinyint(1) NOT NULL,
  `recorded_by` bigint NOT NULL,
  `voids` varchar(128) COLLATE utf8mb4_bin DEFAULT NULL,
  `opening` varchar(128) COLLATE utf8mb4_bin DEFAULT NULL,
  `version` bigint NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `cabinet_id` (`cabinet_id`,`client_id`),
  KEY `movements_by_time` (`cabinet_id`,`occurred_at`,`id`)
) ENGINE=InnoDB AUTO_INCREMENT=9 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `movements` WRITE;
/*!40000 ALTER TABLE `movements` DISABLE KEYS */;
INSERT INTO `movements` VALUES (1,2,'counted','count','631b355aba5bc695dc5d952a0895fcb2ae317af761074cbbaab812e9e7348022',1772330400000000,1772330400000000,1798228601908015,0,1,NULL,NULL,2),(2,2,'late','sale','1d6839dafef57d36c8217fb053317b3e9b8c7c2eee87c2c512e0a1f6872739f0',1772326800000000,1772326800000000,1798228601916945,0,1,NULL,NULL,3),(3,2,'sold','sale','fa30aa1b0ec3573621ae6da8b3d651690c810357209ac85870f1bac14ede177e',1772334000000000,1772334000000000,1798228601925116,0,1,NULL,NULL,4),(4,2,'oversold','sale','8e7d8fb9ca48d61e3f582e9bba254ea5e094cff1a0b73b2494cb2959d56d26cf',1772334000000000,1772334000000000,1798228601932792,0,1,NULL,NULL,5),(5,2,'filled','restock','0867c1528fa8fbccf56cbc1a3d9c79c8ac0aa6d494c624d30020e69e5e04dbbe',1772337600000000,1772337600000000,1798228601940051,0,1,NULL,NULL,6),(6,2,'spilt','waste','6095b120cd23302ba3462e7ae7a1d008658859bec2f206e1875b77b3e302d46a',1772337600000000,1772337600000000,1798228601947232,0,1,NULL,NULL,7),(7,2,'mistake','remove','a640e5d9ae7ff45011a96d7b9ce147f874f10bfdc16291bba6905e9ed3be50db',1772341200000000,1772341200000000,1798228601958150,0,1,NULL,NULL,8),(8,2,'undo','void','00f01dfff8bb942f6e37747e6682b068dca8a05c2c6e81bfaf0a475f815aeb11',1798228601970656,NULL,1798228601970656,0,1,'mistake',NULL,9);
/*!40000 ALTER TABLE `movements` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `openings`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `openings` (
  `cabinet_id` bigint NOT NULL,
  `client_id` varchar(128) COLLATE utf8mb4_bin NOT NULL,
  `opened_at` bigint NOT NULL,
  `opened_by` bigint NOT NULL,
  `salt` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `token_id` bigint NOT NULL,
  `expires_at` bigint NOT NULL,
  PRIMARY KEY (`cabinet_id`,`client_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `openings` WRITE;
/*!40000 ALTER TABLE `openings` DISABLE KEYS */;
INSERT INTO `openings` VALUES (2,'door-1',1798228601980812,1,'c63c317896704bacadc046e846150896',7,1798229201980812);
/*!40000 ALTER TABLE `openings` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `products`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `products` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `tenant_id` bigint NOT NULL,
  `sku` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `name` varchar(200) COLLATE utf8mb4_bin NOT NULL,
  `price` bigint NOT NULL,
  `barcode` varchar(64) COLLATE utf8mb4_bin DEFAULT NULL,
  `category` varchar(200) COLLATE utf8mb4_bin DEFAULT NULL,
  `image_url` text COLLATE utf8mb4_bin,
  `search` text COLLATE utf8mb4_bin NOT NULL,
  `version` bigint NOT NULL,
  `deleted` tinyint(1) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `tenant_id` (`tenant_id`,`sku`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `products` WRITE;
/*!40000 ALTER TABLE `products` DISABLE KEYS */;
INSERT INTO `products` VALUES (1,1,'COLA','Cola',350,'049000006346','Drinks','https://shop.example/c.png','cola\ncola\n049000006346\ndrinks',1,0),(2,1,'OLD','Withdrawn',100,NULL,NULL,NULL,'old\nwithdrawn',2,1),(3,1,'绿茶-500','绿茶 🍵',200,NULL,NULL,NULL,'绿茶-500\n绿茶 🍵',1,0);
/*!40000 ALTER TABLE `products` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `seaql_migrations`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `seaql_migrations` (
  `version` varchar(255) NOT NULL,
  `applied_at` bigint NOT NULL,
  PRIMARY KEY (`version`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb3;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `seaql_migrations` WRITE;
/*!40000 ALTER TABLE `seaql_migrations` DISABLE KEYS */;
INSERT INTO `seaql_migrations` VALUES ('m0001_first_schema',1798228601);
/*!40000 ALTER TABLE `seaql_migrations` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `stock`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `stock` (
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `carried` tinyint(1) NOT NULL,
  `capacity` bigint NOT NULL,
  `low_at` bigint DEFAULT NULL,
  `price` bigint DEFAULT NULL,
  `slots` text COLLATE utf8mb4_bin,
  `balance` bigint NOT NULL,
  `counted_at` bigint DEFAULT NULL,
  PRIMARY KEY (`cabinet_id`,`product_id`),
  KEY `stock_by_product` (`product_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `stock` WRITE;
/*!40000 ALTER TABLE `stock` DISABLE KEYS */;
INSERT INTO `stock` VALUES (1,1,0,0,NULL,NULL,NULL,0,NULL),(2,1,1,18,8,NULL,'[{\"slot\":\"A1\",\"capacity\":10},{\"slot\":\"A2\",\"capacity\":8}]',5,1772330400000000),(2,2,0,0,NULL,NULL,NULL,4,NULL),(2,3,1,6,NULL,240,NULL,-1,NULL);
/*!40000 ALTER TABLE `stock` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `tenants`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `tenants` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `name` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `currency` varchar(3) COLLATE utf8mb4_bin NOT NULL,
  `suspended` tinyint(1) NOT NULL,
  `created_at` bigint NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `name` (`name`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `tenants` WRITE;
/*!40000 ALTER TABLE `tenants` DISABLE KEYS */;
INSERT INTO `tenants` VALUES (1,'acme','USD',0,1798228601803046),(2,'dormant','JPY',1,1798228601873537);
/*!40000 ALTER TABLE `tenants` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `voids`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `voids` (
  `movement_id` bigint NOT NULL,
  `voided_by` varchar(128) COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`movement_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `voids` WRITE;
/*!40000 ALTER TABLE `voids` DISABLE KEYS */;
INSERT INTO `voids` VALUES (7,'undo');
/*!40000 ALTER TABLE `voids` ENABLE KEYS */;
UNLOCK TABLES;
/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */;
/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;
/*!40014 SET UNIQUE_CHECKS=@OLD_UNIQUE_CHECKS */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;
/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;
/*!40111 SET SQL_NOTES=@OLD_SQL_NOTES */;
